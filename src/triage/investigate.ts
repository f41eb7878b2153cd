// From a crash to a verdict: isolate, shrink, confirm.
import type { Misuse } from '../program/program.js';
import type { Crash, FailingProgram } from '../protocol/crash.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { confirm, confirmOtherDeath, isSteady } from './confirm.js';
import { ruleOutFalseAlarms } from './false-alarms.js';
import { examineHang } from './hang.js';
import { isolate, sharpen } from './isolate.js';
import { minimise } from './minimise.js';
import { findMisuse, knownBy, misuseByTrial, ofMisuse } from './misuse.js';
import { trySandbox } from './sandbox-trial.js';
import { underGuards } from './under-guards.js';
import { blamedEntry, draftNote, duplicateOf, type Verdict } from './verdict.js';
import type { Effort, TriageView } from './view.js';

/** While shrinking, a candidate that hangs is just one that does not fail in the same way. */
const SHRINKING_MS = 300;
/** The first is enough for the candidates that drop most at once. */
const HURRIED_RUNS = { known: 2, new: 10 };
const KILLED = 'ended by SIGKILL: killed from outside, perhaps because the machine ran out of memory';

function excused({ program, outcome }: FailingProgram): Verdict {
  const { kind, note = kind, message, excuse } = outcome.diagnosis;
  return draftNote(note, `${message}: ${excuse}`, program, outcome);
}

/** A small program may be one that guards can watch, where the large one was not. */
async function smallest(
  start: FailingProgram & { misuse?: Misuse },
  reproducer: Reproducer,
  view: TriageView,
  mayContinue: () => boolean,
  mostRuns: number,
): Promise<FailingProgram> {
  const small = await minimise(start, reproducer, view, mayContinue, mostRuns);
  const caught =
    start.misuse || small.program === start.program ? small : await underGuards(small, reproducer, view);
  return caught === small ? small : minimise(caught, reproducer, view, mayContinue, mostRuns);
}

function unconfirmed({ outcome: { diagnosis, exit } }: Crash, { program, outcome }: FailingProgram): Verdict {
  if (exit.signal === 'SIGKILL') return draftNote('killed', KILLED, program, outcome);
  const message = `${diagnosis.kind}: ${diagnosis.message}. It did not recur in a fresh process.`;
  return draftNote('unconfirmed', message, program, outcome);
}

export async function investigate(
  crash: Crash,
  reproducer: Reproducer,
  view: TriageView,
  effort: Effort,
): Promise<Verdict> {
  const { diagnosis, exit } = crash.outcome;
  const { mayContinue } = effort;
  if (exit.limit === 'time') return examineHang(crash, reproducer, view, effort);
  if (diagnosis.excuse) return excused(crash);

  const alone = await isolate(crash, reproducer, mayContinue, effort.isGlance);
  if (!alone && effort.isGlance) return { type: 'dismissed', reason: 'needs more than a glance' };
  if (!alone) return unconfirmed(crash, crash);
  const quick = reproducer.withTimeout(
    Math.min(reproducer.timeoutMs, Math.max(SHRINKING_MS, 3 * alone.outcome.run.milliseconds)),
  );
  const isolated = await findMisuse(alone, quick, view);

  const duplicate = ({ program, outcome }: FailingProgram, misuse: Misuse | undefined) =>
    duplicateOf(knownBy(misuse, outcome, view), blamedEntry(program, outcome), view);
  const known = duplicate(isolated, isolated.misuse);
  if (known) return known;
  // Asked before shrinking too, since that is dear and one such misuse shows at many sites.
  const hinted = isolated.misuse ? isolated : await misuseByTrial(isolated, quick, view);
  const knownByHint = hinted.misuse && duplicate(isolated, hinted.misuse);
  if (knownByHint) return knownByHint;

  const isKnown = view.isKnownCause(knownBy(hinted.misuse, isolated.outcome, view));
  const mostRuns = effort.isHurried ? HURRIED_RUNS[isKnown ? 'known' : 'new'] : Infinity;
  const small = await sharpen(await smallest(isolated, quick, view, mayContinue, mostRuns), reproducer);
  const misused =
    isolated.misuse || small.program === isolated.program ? hinted : await misuseByTrial(small, quick, view);
  const { misuse } = misused;
  const knownWhenSmall = duplicate(small, misuse);
  if (knownWhenSmall) return knownWhenSmall;
  if (small.outcome.diagnosis.excuse) return excused(small);

  const isNew = !view.isKnownCause(knownBy(misuse, small.outcome, view));
  const runs =
    isNew && !effort.isHurried && effort.runs > 1 && !(await isSteady(small, quick)) ? effort.runs : 1;
  let fault = await confirm(small, reproducer, view, runs);
  // The least that goes wrong in a forked child may be too little in a fresh one.
  if (!fault && JSON.stringify(small.program) !== JSON.stringify(isolated.program))
    fault = await confirm(isolated, reproducer, view, runs);
  fault ??= await confirmOtherDeath(small, reproducer, view);
  if (!fault) return unconfirmed(crash, small);
  fault = ofMisuse(fault, misused, view);
  const { excuse, refused } = await trySandbox(fault, reproducer, view);
  return excuse
    ? draftNote('sandbox', `${fault.outcome.diagnosis.message}: ${excuse}`, fault.program, fault.outcome)
    : ruleOutFalseAlarms({ ...fault, refused }, reproducer, view);
}
