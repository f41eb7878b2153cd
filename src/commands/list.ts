import type { UserOptions } from '../config/user-options.js';
import type { Listing } from '../report/report.js';
import { openLog } from '../support/log.js';
import { outcomeOf } from '../crash/outcome-of.js';
import { loadFailure } from '../triage/load-crash.js';
import { Budget } from '../search/budget.js';
import { openTargetState, type TargetState } from '../search/target-state.js';
import { Findings } from '../findings/findings.js';
import { describeTarget } from './fuzz/results.js';
import { performerOn, Search } from '../search/search.js';
import { openSession, readOptions, type Session } from '../executor/session.js';
import { signatureOf } from './fuzz/function-reports.js';

const LEARNING_MS = 2000;
/** Slices in a row without news, after which an entry's signature is taken to be known. */
const KNOWN_AFTER = 3;

/** A binary tells its signatures only when it is called, so this is a short search whose crashes are ignored. */
async function learnSignatures(session: Session, targetState: TargetState): Promise<void> {
  const budget = new Budget({ timeMs: LEARNING_MS }, session.executors.length);
  const search = new Search(
    session,
    targetState,
    [],
    budget,
    await openLog(undefined, session.options.verbose),
    {
      onCrash: () => false,
    },
  );
  const isKnown = () =>
    targetState.surfaces.every(({ entries }) =>
      [...entries.values()].every(
        ({ isFuzzed, slicesWithoutGain }) => !isFuzzed || slicesWithoutGain >= KNOWN_AFTER,
      ),
    );
  const deadline = performance.now() + LEARNING_MS;
  await Promise.all(
    session.executors.map(async (executor) => {
      const perform = performerOn(executor, undefined);
      while (performance.now() < deadline && !isKnown() && (await search.slice(perform)));
    }),
  );
}

export async function list(input: UserOptions & { target?: string }): Promise<Listing> {
  const options = await readOptions(input);
  const session = await openSession(options, options.jobs);
  try {
    const targetState = await openTargetState(session);
    const [crash] = targetState.crashes;
    if (crash)
      throw loadFailure(session.target.path, outcomeOf(crash.run, targetState.contextOf(crash.spec)));
    // Nobody expects a listing to do harm, so unconfined it calls nothing.
    if (session.executorConfig.sandbox) await learnSignatures(session, targetState);
    const findings = new Findings(session, targetState);
    for (const draftNote of targetState.notes) findings.note(draftNote);
    const entries = targetState.surfaces.flatMap(({ surface, entries }) =>
      [...entries.values()]
        .filter(({ selection }) => !selection.hidden)
        .map((state) => {
          const { entry, skipped, deprecated } = state.selection;
          return {
            name: entry.name,
            surface,
            kind: entry.kind,
            signature: signatureOf(state),
            skipped,
            ...(deprecated && { deprecated }),
          };
        }),
    );
    return {
      target: describeTarget(session.target),
      binaries: targetState.binaries,
      entries,
      notes: [...findings.notes.values()].map(({ note }) => note),
    };
  } finally {
    await session.close();
  }
}
