// Finds out why a confirmed fault occurs, by making its script ordinary in one way after another.
// A change that leaves the fault is kept. One that removes it shows the cause.
import { MEMORY_KINDS } from '../../crash/memory-kinds.js';
import { isThroughUnsetPointer } from '../../crash/recognisers/signals.js';
import { callsOf, type Program } from '../../program/program.js';
import { renumber } from '../../program/walk.js';
import type { FailingProgram } from '../../protocol/crash.js';
import type { CrashOutcome } from '../../protocol/outcome.js';
import type { Reproducer } from '../../protocol/reproducer.js';
import { decodeTrace } from '../../protocol/trace.js';
import { inFork } from '../attempt.js';
import { confirm } from '../confirm.js';
import { blamedEntry, type Fault } from '../verdict.js';
import type { TriageView } from '../view.js';
import {
  findTellingArguments,
  straightenEarlierCalls,
  tryLongBuffers,
  tryRightTypes,
  tryValidText,
} from './argument-trials.js';
import type { Knowledge } from './knowledge.js';
import {
  passesSuspect,
  preferWorkingObjects,
  tryOtherTypes,
  tryRightReceiver,
  tryWantedType,
  tryWithNew,
  tryWorkingObjects,
} from './object-trials.js';
import type { Cure, Reason } from './reason.js';
import {
  cureAmong,
  dropIdleCalls,
  preferOfferedEntries,
  spoilerAmong,
  tryWithoutCollection,
  tryWithoutReentry,
} from './step-trials.js';
import { isSameFault, isWild, Trials } from './trials.js';

export interface Review {
  /** With the most ordinary script that was confirmed to have the fault. */
  fault: Fault;
  /** The run that tells most, which may be one under guards. */
  basis: FailingProgram;
  reason?: Reason;
  /** The entry that did the damage, where another one met it. */
  culprit?: string;
  /** The positions of the last call's arguments whose values matter. */
  telling: number[];
  /** The earlier calls without which it does not occur. */
  needs: string[];
}

export interface ReviewParts {
  reproducer: Reproducer;
  view: TriageView;
  knowledge: Knowledge;
  mayContinue: () => boolean;
}

/** A trial that runs longer is taken to hang. */
const TRIAL_MS = { hang: 150, other: 250 };

const isCaught = ({ exit }: CrashOutcome) =>
  exit.record?.facts?.detector !== undefined || isThroughUnsetPointer(exit.record);

/** Under guards a bad pointer strikes where it is first used, and in the same way each time. */
async function sharpest(fault: Fault, reproducer: Reproducer): Promise<FailingProgram | undefined> {
  const { program, outcome } = fault;
  if (MEMORY_KINDS.includes(outcome.diagnosis.kind) && !program.watch?.heap) {
    const guarded: Program = { ...program, watch: { bytes: 'after', ...program.watch, heap: 'after' } };
    const caught = await inFork(reproducer, [guarded]);
    if (caught && isCaught(caught)) return { program: guarded, outcome: caught };
  }
  // If the script as it is may pass, a changed one that passes shows nothing.
  const again = await inFork(reproducer, [program]);
  if (!again || again.diagnosis.excuse || again.exit.limit !== outcome.exit.limit) return undefined;
  const isChancy = again.exit.phase !== 'call' || fault.confirmed.hits < fault.confirmed.runs;
  const third = isChancy ? await inFork(reproducer, [program]) : again;
  return third && isSameFault(again, third) ? { program, outcome: again } : undefined;
}

/** The steps as far as the call that was running, which only then is traced. */
async function upToRunning(start: FailingProgram, reproducer: Reproducer): Promise<FailingProgram> {
  const { exit, run } = start.outcome;
  const calls = callsOf(start.program);
  const made = run.counts.find(({ name }) => name === run.entry)?.calls ?? 0;
  const running = calls.filter(({ entry }) => entry === run.entry)[made - 1];
  if (exit.phase !== 'call' || start.program.repeat || !running || running === calls.at(-1)) return start;
  const program = {
    ...start.program,
    steps: start.program.steps.slice(0, start.program.steps.indexOf(running) + 1),
  };
  const outcome = await inFork(reproducer, [program]);
  return outcome ? { program, outcome } : start;
}

/** The trace shows that an argument was amiss before anything else was. */
function failsOnArgumentFirst({ outcome }: FailingProgram): boolean {
  const first = decodeTrace(outcome.run.trace ?? '').find(
    ({ status, thrown }) => status !== 0 || thrown !== undefined,
  );
  return first !== undefined && first.thrown === undefined;
}

/** The first change after which the script runs clean, or else the first after which it fails in another way. */
async function findReason(trials: Trials, knowledge: Knowledge, isLockWait: boolean) {
  await trials.simplify();
  let needed = await dropIdleCalls(trials);
  if (await preferOfferedEntries(trials, knowledge)) needed = await dropIdleCalls(trials);
  const cures: (Cure | undefined)[] = [];
  const isSettled = () => cures.some((cure) => cure?.isClean);
  const attempt = async (trial: (trials: Trials, knowledge: Knowledge) => Promise<Cure | undefined>) =>
    void cures.push(isSettled() ? undefined : await trial(trials, knowledge));

  for (const trial of [tryWithNew, tryRightReceiver, tryWantedType]) await attempt(trial);
  const isMemory = MEMORY_KINDS.includes(trials.current.outcome.diagnosis.kind);
  // In an object of another type any step may seem to matter.
  const isSuspect = isMemory && passesSuspect(trials.current, knowledge);
  if (!isSuspect) for (const trial of [tryWithoutReentry, tryWithoutCollection]) await attempt(trial);
  const types = isSettled() ? undefined : await tryRightTypes(trials, knowledge);
  if (types?.isClean || failsOnArgumentFirst(trials.current)) cures.push(types);
  if (!isSuspect) cures.push(cureAmong(needed, trials, isLockWait));
  for (const trial of [tryLongBuffers, tryValidText]) await attempt(trial);
  const telling = isSettled() ? [] : await findTellingArguments(trials, knowledge);
  const { outcome, program } = trials.current;
  // Another object only hides an unchecked index, or moves what a wild pointer meets.
  if (
    telling.length === 0 &&
    !program.repeat &&
    (!isWild(outcome) || isThroughUnsetPointer(outcome.exit.record))
  ) {
    if (!isSuspect) cures.push(spoilerAmong(needed, trials));
    await attempt(tryWorkingObjects);
  }
  cures.push(types);
  if (isMemory) await attempt(tryOtherTypes);
  const { reason } = cures.find((cure) => cure?.isClean) ?? cures.find(Boolean) ?? {};
  return { reason, telling, needs: needed.map(({ call }) => call.entry) };
}

/** The fault with the script that the trials have left, if that fails in a fresh process too. */
async function withOrdinaryScript(
  fault: Fault,
  { current }: Trials,
  { reproducer, view, knowledge }: ReviewParts,
) {
  const ids = current.program.steps.flatMap((step) => ('id' in step ? step.id : []));
  const steps = renumber(current.program.steps, (id) => ids.indexOf(id));
  const program = { ...fault.program, repeat: current.program.repeat, steps };
  const isAsItWas = JSON.stringify(current.program.steps) === JSON.stringify(fault.program.steps);
  const gainsLittle = !knowledge.entry(fault.entry)?.isOffered && steps.length >= fault.program.steps.length;
  // Proving a hang again would take several times the time limit.
  if (isAsItWas || gainsLittle || fault.outcome.exit.limit) return fault;
  const outcome =
    current.program.watch === program.watch ? current.outcome : await inFork(reproducer, [program]);
  if (outcome?.diagnosis.kind !== fault.outcome.diagnosis.kind) return fault;
  const again = await confirm({ program, outcome }, reproducer, view, fault.confirmed.runs);
  const isAsGood = again && (again.confirmed.plainNode || !fault.confirmed.plainNode);
  return isAsGood && view.isFuzzed(again.entry) ? again : fault;
}

/** Undefined for a fault that cannot be tried in a forked child, or does not show there each time. */
export async function review(
  fault: Fault,
  isLockWait: boolean,
  parts: ReviewParts,
): Promise<Review | undefined> {
  const { view, knowledge, mayContinue } = parts;
  const { program, outcome } = fault;
  const needsOwnProcess = program.ending ?? program.watch?.check ?? view.processDetector === 'cuda';
  if (needsOwnProcess || callsOf(program).length === 0 || outcome.diagnosis.kind === 'unwired')
    return undefined;
  const limitMs = outcome.exit.limit ? TRIAL_MS.hang : Math.max(TRIAL_MS.other, 3 * outcome.run.milliseconds);
  const reproducer = parts.reproducer.withTimeout(Math.min(limitMs, parts.reproducer.timeoutMs));
  const start = await sharpest(fault, reproducer);
  if (!start) return undefined;

  const basis = await upToRunning(start, reproducer);
  const trials = new Trials(basis, reproducer, (changed) => mayContinue() && view.mayRun(changed));
  const found = await findReason(trials, knowledge, isLockWait);
  const isEarlier =
    basis.outcome.exit.phase === 'call' && basis.outcome.run.entry !== fault.entry && basis !== start;
  if (!isEarlier) {
    if (found.reason?.type === 'wrong type') await preferWorkingObjects(trials, knowledge);
    await straightenEarlierCalls(trials, knowledge);
  }
  const { reason } = found;
  const damaging = isEarlier ? blamedEntry(basis.program, basis.outcome) : undefined;
  const culprit = reason?.type === 'left behind' ? reason.call : damaging;
  return {
    ...found,
    fault: isEarlier ? fault : await withOrdinaryScript(fault, trials, parts),
    basis: trials.current,
    culprit: culprit !== undefined && view.isFuzzed(culprit) ? culprit : undefined,
  };
}
