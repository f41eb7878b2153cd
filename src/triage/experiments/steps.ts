// Experiments on the steps around the failing call.
import { isCloser } from '../../target/entry-roles.js';
import type { Call } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { contentsOf, rewriteSteps } from '../../program/walk.js';
import { omit } from '../../support/omit.js';
import type { Experiment, Hypothesis, Subject } from './experiment.js';
import { mayBeObjects } from './objects.js';
import { callsToLeaveOut, withoutCall } from './plainer.js';
import { mayBeForeign } from './suspect-objects.js';
import { isClean } from './trials.js';

const isSuspect = ({ trials, knowledge }: Subject) => mayBeForeign(trials.current, knowledge);

const earlierCalls = (subject: Subject): Call[] =>
  isSuspect(subject)
    ? []
    : callsToLeaveOut(subject.trials.steps).filter((call) => call !== subject.trials.last);

export const lockLeftHeld: Experiment = {
  label: 'a lock that is left held',
  *hypotheses(subject) {
    const { steps, current } = subject.trials;
    if (!subject.isLockWait || !current.outcome.exit.limit) return;
    const wasRefused = ({ entry, caught }: Call) =>
      !!caught && current.outcome.run.counts.some((one) => one.name === entry && one.accepted < one.calls);
    const likeliest = earlierCalls(subject).sort((one, other) => +wasRefused(other) - +wasRefused(one));
    for (const call of likeliest)
      yield {
        variants: [withoutCall(steps, call)],
        advice: {
          cause: `\`${call.entry}\` leaves a lock held, and a later call waits for it for ever.`,
          fix: `Release the lock on every way out of \`${call.entry}\`.`,
          evidence: `The stack shows a wait for a lock, and without the call of \`${call.entry}\` the script ends.`,
        },
        culprit: call.entry,
      };
  },
};

const leavesState = (call: Call, { trials }: Subject): Hypothesis => ({
  variants: [withoutCall(trials.steps, call)],
  advice: {
    cause: `\`${call.entry}\` leaves a state that this call does not check for.`,
    fix: `Have each later use check for the state that \`${call.entry}\` leaves, and stop before it touches what is gone.`,
    evidence: `Without the call of \`${call.entry}\`, this fault does not occur.`,
  },
  after: call.id,
});

const AFTER_CALL = 'a state that an earlier call leaves';

export const afterClosing: Experiment = {
  label: AFTER_CALL,
  *hypotheses(subject) {
    const { phase } = subject.trials.current.outcome.exit;
    // A closer that has not finished overlaps with the next call, which is another matter.
    const mayBePending = ({ wait, args }: Call) =>
      phase === 'async' && !wait && args.at(-1)?.kind === 'callback';
    for (const call of earlierCalls(subject))
      if (isCloser(call.entry) && !mayBePending(call)) yield leavesState(call, subject);
  },
};

/** A call that leaves a null pointer where the last call works without it, whatever its name. */
export const afterSpoiling: Experiment = {
  label: AFTER_CALL,
  *hypotheses(subject) {
    const { diagnosis, exit } = subject.trials.current.outcome;
    if (!diagnosis.nearNull || exit.phase !== 'call' || !mayBeObjects(subject)) return;
    for (const call of earlierCalls(subject))
      yield { ...leavesState(call, subject), provedBy: ({ result }) => result === 'accepted' };
  },
};

export const midCall: Experiment = {
  label: 'JavaScript that runs in the middle of the call',
  *hypotheses(subject) {
    const { steps, last } = subject.trials;
    const step = contentsOf([last]).steps[1];
    if (!step || isSuspect(subject)) return;
    const value = (old: Value): Value => {
      if (old.kind === 'callback') return omit(old, 'steps');
      if (old.kind !== 'object') return old;
      return {
        ...old,
        fields: old.fields.map((one) => (one.getter === 'throw' ? one : omit(one, 'getter'))),
      };
    };
    const deed =
      step.op === 'call'
        ? `calls \`${step.entry}\``
        : `${step.op === 'resize' ? 'resizes' : 'detaches'} a buffer`;
    yield {
      variants: [rewriteSteps(steps, { value })],
      isPlainer: true,
      advice: {
        cause: `JavaScript that runs in the middle of the call ${deed}, and the addon goes on as if it had not.`,
        fix:
          step.op === 'call'
            ? `Have \`${step.entry}\` refuse to run during this call, or fetch the object's state again after each callback.`
            : 'Fetch pointers and lengths only after the last callback, getter or coercion, or fetch them again after each.',
        evidence: 'When that JavaScript does nothing, this fault does not occur.',
      },
    };
  },
};

export const collected: Experiment = {
  label: 'an object that is collected while in use',
  *hypotheses(subject) {
    const { steps, current } = subject.trials;
    const { exit, diagnosis } = current.outcome;
    const usesFreed =
      exit.phase === 'async' || (exit.phase === 'call' && diagnosis.kind === 'use-after-free');
    if (!usesFreed || !steps.some(({ op }) => op === 'gc') || isSuspect(subject)) return;
    yield {
      variants: [steps.filter(({ op }) => !['gc', 'drop', 'stall'].includes(op))],
      isPlainer: true,
      provedBy: isClean,
      advice: {
        cause: 'An object is collected while its native part is still in use.',
        fix: 'Hold a reference to it (`napi_create_reference`, `Persistent`) for as long as work or another object uses that part.',
        evidence: 'Without the garbage collection, this fault does not occur.',
      },
    };
  },
};
