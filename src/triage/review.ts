// Finds out why a confirmed fault occurs, by making its script ordinary in one way after another.
// A change that leaves the fault is kept. One that removes it shows the cause.
import { MEMORY_KINDS } from '../detect/crash/memory-kinds.js';
import { isCaught } from '../detect/crash/recognisers/signals.js';
import { sameFault } from '../detect/crash/same-fault.js';
import { callsOf, type Program } from '../program/program.js';
import { renumber } from '../program/walk.js';
import type { FailingProgram } from '../protocol/crash.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { inFork } from './attempt.js';
import { confirm } from './confirm.js';
import { findTellingArguments, wrongType } from './experiments/arguments.js';
import { prove, type Proof, type Subject } from './experiments/experiment.js';
import type { Knowledge } from './experiments/knowledge.js';
import { isNeverChecked } from './experiments/opening-checks.js';
import {
  dropIdleCalls,
  preferOfferedEntries,
  preferWorkingObjects,
  straightenEarlierCalls,
} from './experiments/plainer.js';
import { findStateChecks, type StateChecks } from './experiments/state-checks.js';
import { OF_ITS_OBJECTS, OF_THE_CALL } from './experiments/table.js';
import { Trials } from './experiments/trials.js';
import { upToRunning } from './running-call.js';
import { blamedEntry, type Fault } from './verdict.js';
import type { TriageView } from './view.js';

export interface Review {
  /** With the most ordinary script that was confirmed to have the fault. */
  fault: Fault;
  /** The run that tells most, which may be one under guards. */
  basis: FailingProgram;
  proof?: Proof;
  /** The entry that did the damage, where another one met it. */
  culprit?: string;
  /** Where the proof is of a state that an earlier call leaves. */
  state?: StateChecks;
  /** Where the proof is of an object that was not opened: no other function checks for that either. */
  isOpeningUnchecked?: boolean;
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

/** Under guards a bad pointer strikes where it is first used, and in the same way each time. */
async function sharpest(fault: Fault, reproducer: Reproducer): Promise<FailingProgram | undefined> {
  const { program, outcome } = fault;
  if (MEMORY_KINDS.includes(outcome.diagnosis.kind) && !program.watch?.heap) {
    const guarded: Program = { ...program, watch: { bytes: 'after', ...program.watch, heap: 'after' } };
    const caught = await inFork(reproducer, [guarded]);
    if (caught && isCaught(caught.exit.record)) return { program: guarded, outcome: caught };
  }
  // If the script as it is may pass, a changed one that passes shows nothing.
  const again = await inFork(reproducer, [program]);
  // A fault of a misuse bears the name of that, in place of its site.
  if (!sameFault(program.misuse ? 'kind' : 'change', outcome, again) || again.diagnosis.excuse)
    return undefined;
  const isChancy = again.exit.phase !== 'call' || fault.confirmed.hits < fault.confirmed.runs;
  const third = isChancy ? await inFork(reproducer, [program]) : again;
  return sameFault('change', again, third) ? { program, outcome: again } : undefined;
}

async function findCause(subject: Subject): Promise<Pick<Review, 'proof' | 'telling' | 'needs'>> {
  const { trials, knowledge } = subject;
  await trials.simplify();
  let needs = await dropIdleCalls(trials);
  if (await preferOfferedEntries(trials, knowledge)) needs = await dropIdleCalls(trials);
  const ofCall = await prove(OF_THE_CALL, subject);
  if (ofCall?.isClean) return { proof: ofCall, telling: [], needs };
  const telling = await findTellingArguments(trials, knowledge);
  const ofObjects = await prove(OF_ITS_OBJECTS, { ...subject, telling });
  return { proof: ofObjects?.isClean ? ofObjects : (ofCall ?? ofObjects), telling, needs };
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
  const trials = new Trials(basis, reproducer, (changed) => mayContinue() && view.mayRun(changed), 'change');
  const found = await findCause({ trials, knowledge, view, isLockWait });
  const after = found.proof?.after;
  const isThere = callsOf(trials.current.program).some(({ id }) => id === after);
  const state = isThere ? await findStateChecks({ trials, knowledge, view }, after!) : undefined;
  const opener = found.proof?.opener;
  const isOpeningUnchecked = !!opener && (await isNeverChecked({ trials, knowledge, view }, opener));
  const isEarlier =
    basis.outcome.exit.phase === 'call' && basis.outcome.run.entry !== fault.entry && basis !== start;
  if (!isEarlier) {
    if (found.proof?.label === wrongType.label) await preferWorkingObjects(trials, knowledge);
    await straightenEarlierCalls(trials, knowledge);
  }
  const damaging = isEarlier ? blamedEntry(basis.program, basis.outcome) : undefined;
  const culprit = found.proof?.culprit ?? damaging;
  return {
    ...found,
    state,
    isOpeningUnchecked,
    fault: isEarlier ? fault : await withOrdinaryScript(fault, trials, parts),
    basis: trials.current,
    culprit: culprit !== undefined && view.isFuzzed(culprit) ? culprit : undefined,
  };
}
