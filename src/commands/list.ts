import type { UserOptions } from '../config/user-options.js';
import { outcomeOf } from '../detect/crash/outcome-of.js';
import { readOptions } from '../executor/read-options.js';
import { openSession, type Session } from '../executor/session.js';
import { Notes } from '../triage/findings/notes.js';
import { crashOf } from '../protocol/outcome.js';
import type { Listing } from '../report/report.js';
import { Budget } from '../search/budget.js';
import { shownSignature } from '../search/entry-state.js';
import { Search } from '../search/search.js';
import { allEntries, openTargetState, type TargetState } from '../search/target-state.js';
import { openLog } from '../support/log.js';
import { loadFailure } from '../triage/load-crash.js';
import { describeTarget } from './describe-target.js';

const LEARNING_MS = 2000;
/** Slices in a row without news, after which an entry's signature is taken to be known. */
const KNOWN_AFTER = 3;

/** A binary tells its signatures only when it is called, so this is a short search whose crashes are ignored. */
async function learnSignatures(session: Session, targetState: TargetState): Promise<void> {
  const budget = new Budget(
    { timeMs: LEARNING_MS, timeoutMs: session.options.timeoutMs },
    session.executors.length,
  );
  const log = await openLog(undefined, session.options.verbose, { secrets: session.executorConfig.secrets });
  const inputs = {
    session,
    target: targetState,
    budget,
    log,
    samples: [],
    corpus: undefined,
    isNewCrash: () => false,
    note: () => undefined,
  };
  const { slices } = new Search(inputs);
  const isKnown = () =>
    allEntries(targetState).every(
      ({ isFuzzed, slicesWithoutGain }) => !isFuzzed || slicesWithoutGain >= KNOWN_AFTER,
    );
  budget.beginSearch(0);
  await Promise.all(
    session.executors.map(async (executor) => {
      while (budget.maySearch && !isKnown() && (await slices.run(executor)));
    }),
  );
}

export async function list(input: UserOptions & { target?: string }): Promise<Listing> {
  const options = await readOptions(input);
  const session = await openSession(options, options.jobs);
  const { secrets } = session.executorConfig;
  try {
    const targetState = await openTargetState(session);
    const [crash] = targetState.crashes;
    if (crash) throw loadFailure(session.target.path, crashOf(outcomeOf(crash.run, targetState.context)));
    // Nobody expects a listing to do harm, so unconfined it calls nothing.
    if (session.executorConfig.sandbox) await learnSignatures(session, targetState);
    const notes = new Notes();
    for (const draft of targetState.notes) notes.add(draft);
    const entries = targetState.surfaces.flatMap(({ name: surface, entries }) =>
      [...entries.values()]
        .filter(({ selection }) => !selection.hidden)
        .map((state) => {
          const { entry, skipped, deprecated } = state.selection;
          return {
            name: entry.name,
            surface,
            kind: entry.kind,
            signature: shownSignature(state),
            skipped,
            ...(deprecated && { deprecated }),
          };
        }),
    );
    return secrets.mask({
      target: describeTarget(session.target),
      binaries: targetState.binaries,
      entries,
      notes: notes.all.map(({ note }) => note),
    });
  } catch (error) {
    throw secrets.maskError(error);
  } finally {
    await session.close();
  }
}
