import type { UserOptions } from '../config/user-options.js';
import type { Listing } from '../report/report.js';
import { openLog } from '../support/log.js';
import { failureOf } from '../crash/outcome-of.js';
import { loadFailure } from '../triage/load-crash.js';
import { Budget } from '../search/budget.js';
import { openField, type Field } from '../search/target-state.js';
import { Findings } from '../findings/findings.js';
import { describeTarget } from './fuzz/results.js';
import { performerOn, Search } from '../search/search.js';
import { openSession, readOptions, type Session } from '../executor/session.js';
import { signatureOf } from './fuzz/function-reports.js';

const LEARNING_MS = 2000;
/** Slices in a row without news, after which an entry's signature is taken to be known. */
const SETTLED = 3;

/** A binary tells its signatures only when it is called, so this is a short search whose crashes are ignored. */
async function learnSignatures(session: Session, field: Field): Promise<void> {
  const budget = new Budget({ timeMs: LEARNING_MS }, session.lanes.length);
  const search = new Search(session, field, [], budget, await openLog(undefined, session.options.verbose), {
    onSuspect: () => false,
  });
  const isSettled = () =>
    field.arenas.every(({ subjects }) =>
      [...subjects.values()].every(({ isFuzzed, barren }) => !isFuzzed || barren >= SETTLED),
    );
  const deadline = performance.now() + LEARNING_MS;
  await Promise.all(
    session.lanes.map(async (lane) => {
      const perform = performerOn(lane, undefined);
      while (performance.now() < deadline && !isSettled() && (await search.slice(perform)));
    }),
  );
}

export async function list(input: UserOptions & { target?: string }): Promise<Listing> {
  const options = await readOptions(input);
  const session = await openSession(options, options.jobs);
  try {
    const field = await openField(session);
    const [crash] = field.crashes;
    if (crash) throw loadFailure(session.target.path, failureOf(crash.run, field.groundsOf(crash.venue)));
    // Nobody expects a listing to do harm, so unconfined it calls nothing.
    if (session.setting.sandbox) await learnSignatures(session, field);
    const findings = new Findings(session, field);
    for (const remark of field.remarks) findings.note(remark);
    const entries = field.arenas.flatMap(({ surface, subjects }) =>
      [...subjects.values()]
        .filter(({ selection }) => !selection.hidden)
        .map((subject) => {
          const { entry, skipped, deprecated } = subject.selection;
          return {
            name: entry.name,
            surface,
            kind: entry.kind,
            signature: signatureOf(subject),
            skipped,
            ...(deprecated && { deprecated }),
          };
        }),
    );
    return {
      target: describeTarget(session.target),
      binaries: field.binaries,
      entries,
      notes: [...findings.notes.values()].map(({ note }) => note),
    };
  } finally {
    await session.close();
  }
}
