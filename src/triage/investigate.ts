// From a crash to a verdict: isolate, shrink, confirm.
import type { Misuse } from '../program/program.js';
import type { Reproducer } from '../executor/reproducer.js';
import type { CrashOutcome } from '../crash/outcome-of.js';
import { confirm, ruleOutFalseAlarms, type Scrutiny } from './confirm.js';
import { examineHang } from './hang.js';
import { isolate, sharpen, type Isolated } from './isolate.js';
import { minimise } from './minimise.js';
import { misuseByTrial } from './misuse-by-trial.js';
import { isAftermath, knownBy, ofMisuse, findMisuse } from './misuse.js';
import { underGuards } from './under-guards.js';
import { blamedEntry, draftNote, type Crash, type Verdict } from './verdict.js';

export interface Inquiry extends Scrutiny {
  hasProbe: boolean;
  /** Whether this fault has been filed already. */
  isKnown(outcome: CrashOutcome, entry: string): boolean;
  /** False when shrinking should stop where it is. */
  mayContinue: () => boolean;
}

/** While shrinking, a candidate that hangs is just one that does not fail in the same way. */
const SHRINKING_MS = 300;

function excused({ program, outcome }: Isolated): Verdict {
  const { note = 'sandbox', message, excuse } = outcome.diagnosis;
  return draftNote(note, `${message}: ${excuse}`, program, outcome);
}

/** A small program may be one that guards can watch, where the large one was not. */
async function smallest(
  start: Isolated & { misuse?: Misuse },
  reproducer: Reproducer,
  mayContinue: () => boolean,
): Promise<Isolated> {
  const small = await minimise(start, reproducer, mayContinue);
  const caught =
    start.misuse || small.program === start.program ? small : await underGuards(small, reproducer);
  return caught === small ? small : minimise(caught, reproducer, mayContinue);
}

export async function investigate(crash: Crash, reproducer: Reproducer, inquiry: Inquiry): Promise<Verdict> {
  const { mayContinue } = inquiry;
  const { diagnosis, exit } = crash.outcome;
  if (exit.limit === 'time') return examineHang(crash, reproducer, inquiry.hasProbe, mayContinue);
  if (diagnosis.excuse && diagnosis.note !== 'sandbox') return excused(crash);

  const found = await isolate(crash, reproducer, mayContinue);
  const quick = reproducer.withLimit(
    Math.min(reproducer.callMs, Math.max(SHRINKING_MS, 3 * (found?.outcome.run.milliseconds ?? 0))),
  );
  const isolated = found && (await findMisuse(found, quick));
  if (isolated && isAftermath(isolated.program, reproducer.context)) return { type: 'known' };
  let misuse = isolated?.misuse;
  const isKnown = (one: Isolated, by = misuse) =>
    inquiry.isKnown(knownBy(by, one.outcome, reproducer.context), blamedEntry(one.program, one.outcome));
  if (isolated && isKnown(isolated)) return { type: 'known' };
  // Asked before shrinking too, since that is dear and one such misuse shows at many sites.
  const hinted = isolated && !misuse ? await misuseByTrial(isolated, quick) : undefined;
  if (isolated && hinted && isKnown(isolated, hinted)) return { type: 'known' };
  const small = isolated && (await sharpen(await smallest(isolated, quick, mayContinue), reproducer));
  if (small && !misuse)
    misuse = small.program === isolated.program ? hinted : await misuseByTrial(small, quick);
  if (small && isKnown(small)) return { type: 'known' };
  const { excuse } = (small ?? crash).outcome.diagnosis;
  if (excuse) return excused(small ?? crash);

  // The least that goes wrong in a forked child may be too little in a fresh one.
  let fault = small && (await confirm(small, reproducer, inquiry.runs));
  if (isolated && !fault && JSON.stringify(small?.program) !== JSON.stringify(isolated.program))
    fault = await confirm(isolated, reproducer, inquiry.runs);
  if (fault) return ruleOutFalseAlarms(ofMisuse(fault, misuse, reproducer), reproducer, inquiry);
  const shown = small ?? crash;
  return draftNote(
    'unconfirmed',
    `${diagnosis.kind}: ${diagnosis.message}. It did not recur in a fresh process.`,
    shown.program,
    shown.outcome,
  );
}
