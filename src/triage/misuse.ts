// A pointer that was never set, or is of another type, faults at a different place each time.
// Such a fault is known by the misuse behind it, so that it is one finding and the same one under every seed.
import { MEMORY_KINDS } from '../detect/crash/memory-kinds.js';
import { functionOf, wildAccessCause } from '../detect/crash/wild-access.js';
import { callsOf, GUARDED, type Misuse, type Program } from '../program/program.js';
import { onItsReceiver } from '../program/shrink.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { decodeTrace } from '../protocol/trace.js';
import { attempt } from './attempt.js';
import { prove, type Experiment, type Proof } from './experiments/experiment.js';
import { NO_KNOWLEDGE } from './experiments/knowledge.js';
import { failedQuestion } from './experiments/questions.js';
import { EARLY } from './experiments/table.js';
import { Trials } from './experiments/trials.js';
import { upToRunning } from './running-call.js';
import { underGuards } from './under-guards.js';
import type { Fault } from './verdict.js';
import type { TriageView } from './view.js';

/** `proof` is absent where the misuse was not shown by a trial. */
export interface Misused {
  misuse?: Misuse;
  proof?: Proof;
}

/** What the program and the trace suggest. Only `findMisuse` shows that a failed status is the cause. */
export function misuseIn(
  { program, outcome }: FailingProgram,
  view: Pick<TriageView, 'foreignCallsIn'>,
): Misuse | undefined {
  const { diagnosis, exit, run } = outcome;
  if (!MEMORY_KINDS.includes(diagnosis.kind) || diagnosis.excuse) return undefined;
  if (exit.record?.facts?.cudaUnchecked) return 'raw address';
  const hasOtherReceiver = callsOf(program).some(
    ({ self, entry }) => self?.kind === 'ref' && entry.includes('#'),
  );
  const last = callsOf(program).at(-1);
  if (hasOtherReceiver || view.foreignCallsIn(program).some((call) => call === last)) return 'foreign object';
  return ['call', 'async', 'gc'].includes(exit.phase) && failedQuestion(decodeTrace(run.trace ?? ''))
    ? 'unchecked status'
    : undefined;
}

/**
 * An earlier call that took a handle of the wrong type may have done the damage. It is blamed only if it fails
 * without the calls after it, since the type may have been guessed wrongly.
 */
async function toForeignCall(
  start: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<FailingProgram> {
  const { program } = start;
  const last = callsOf(program).at(-1);
  const foreign = view.foreignCallsIn(program).findLast((call) => call !== last);
  if (!foreign) return start;
  const steps = program.steps.slice(0, program.steps.indexOf(foreign) + 1);
  // Damage that it survives may still show at a guard page, or in a finalizer.
  const guarded: Program = { steps: [...steps, { op: 'gc' }], watch: GUARDED };
  for (const shorter of [{ ...program, steps }, guarded]) {
    const outcome = await attempt(reproducer, shorter);
    if (outcome?.type === 'crash')
      return toForeignCall(await upToRunning({ program: shorter, outcome }, reproducer), reproducer, view);
  }
  return start;
}

async function byTrial(experiments: Experiment[], trials: Trials, view: TriageView): Promise<Misused> {
  if (callsOf(trials.current.program).length === 0) return {};
  const proof = await prove(
    experiments,
    { trials, knowledge: NO_KNOWLEDGE, view },
    ({ knownAs }) => !!knownAs,
  );
  return proof ? { misuse: proof.knownAs, proof } : {};
}

const trialsOf = (start: FailingProgram, reproducer: Reproducer, view: TriageView) =>
  new Trials(start, reproducer, (program) => view.mayRun(program), 'site');

/** Finds the form in which a memory fault is best known, and the misuse, if one causes it. */
export async function findMisuse(
  found: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<FailingProgram & Misused> {
  if (misuseIn(found, view) === 'raw address') return { ...found, misuse: 'raw address' };
  const start = await toForeignCall(await upToRunning(found, reproducer), reproducer, view);
  const trials = trialsOf(start, reproducer, view);
  // The receiver may be of the right class after all.
  if (callsOf(start.program).some(({ self }) => self?.kind === 'ref'))
    await trials.adopt(
      trials.steps.map((step) =>
        step.op === 'call' && step.self?.kind === 'ref' ? onItsReceiver(step) : step,
      ),
    );
  const shown =
    misuseIn(trials.current, view) === 'unchecked status'
      ? await byTrial(EARLY.beforeShrinking, trials, view)
      : {};
  const { current } = trials;
  if (shown.misuse) return { ...current, ...shown };
  if (misuseIn(current, view) === 'foreign object') return { ...current, misuse: 'foreign object' };
  return underGuards(current, reproducer, view);
}

/** The misuses that no trace shows, and that are told from the values in a program. */
export const misuseByTrial = async (
  small: FailingProgram,
  reproducer: Reproducer,
  view: TriageView,
): Promise<Misused> =>
  small.program.ending ? {} : byTrial(EARLY.onceSmall, trialsOf(small, reproducer, view), view);

/** The outcome, with the misuse in place of where it happened to strike. */
export function knownBy(
  misuse: Misuse | undefined,
  outcome: CrashOutcome,
  { isTarget }: TriageView,
): CrashOutcome {
  if (!misuse) return outcome;
  // The length check that is missing for an empty buffer is the one that is missing for a short one.
  const place = misuse === 'empty buffer' ? functionOf(outcome.exit, isTarget) : undefined;
  const cause = place ? wildAccessCause(place) : misuse;
  const failed = misuse === 'unchecked status' && failedQuestion(decodeTrace(outcome.run.trace ?? ''));
  const touched = failed ? String(failed.callers?.slice(0, 2) ?? failed.answer) : undefined;
  return {
    ...outcome,
    diagnosis: { ...outcome.diagnosis, site: misuse, touched, instruction: undefined, cause },
  };
}

/** The program keeps the misuse, since a replay has not learned the types that tell it. */
export function ofMisuse(fault: Fault, { misuse, proof }: Misused, view: TriageView): Fault {
  if (!misuse || !MEMORY_KINDS.includes(fault.outcome.diagnosis.kind)) return fault;
  return {
    ...fault,
    proof,
    program: { ...fault.program, misuse },
    outcome: knownBy(misuse, fault.outcome, view),
  };
}
