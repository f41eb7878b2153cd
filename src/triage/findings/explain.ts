// Gives a cause and a fix, but only where a trial or the trace has shown them.
import { isFoundByTrial } from '../../detect/checks/registry.js';
import { MEMORY_KINDS } from '../../detect/crash/memory-kinds.js';
import { isThroughUnsetPointer } from '../../detect/crash/recognisers/signals.js';
import { placeName } from '../../program/places.js';
import { callsOf } from '../../program/program.js';
import type { TraceEvent } from '../../protocol/trace.js';
import type { Finding } from '../../report/report.js';
import { bindingStyleOf } from '../../target/binding-style.js';
import type { Advice, Fixes } from '../experiments/experiment.js';
import { UNCHECKED_RECEIVER } from '../experiments/objects.js';
import { eventsOf, failedQuestion, isThrow, isUnwrapped } from '../experiments/questions.js';
import { mayBeForeign } from '../experiments/suspect-objects.js';
import { isThrowIntoTerminated, type Facts } from './facts.js';
import { explainOnCuda } from './on-cuda.js';

const PENDING_EXCEPTION = 10;
const STOPS = ['assertion', 'abort', 'panic', 'fatal-error', 'exit'];

const CHECK_STATUS: Fixes = {
  c: 'Check the status of that call. On a failure, throw and return.',
  rust: 'Return the error with `?` instead of unwrapping it or ignoring the status.',
};
const RETURN_AFTER_THROW: Fixes = {
  c: 'Return to JavaScript as soon as a call fails or you have thrown.',
  'node-addon-api':
    'Return after each `ThrowAsJavaScriptException()`, and whenever `env.IsExceptionPending()`. Without C++ exceptions, neither a throw nor a failed call leaves the function.',
  rust: 'Return the error with `?` as soon as a call fails.',
};

const failure = ({ call, place }: TraceEvent) =>
  `\`${call}\` failed${place === undefined ? '' : ` on ${place === 'this' ? '`this`' : placeName(place)}`}`;

function ofReceiver(facts: Facts): Advice | undefined {
  const { self } = callsOf(facts.program).at(-1) ?? {};
  if (!self || !MEMORY_KINDS.includes(facts.outcome.diagnosis.kind) || !isUnwrapped(facts, 'this'))
    return undefined;
  return {
    ...UNCHECKED_RECEIVER,
    evidence: 'The trace shows that it unwraps `this` and never asks for its class.',
  };
}

function ofMemory({ outcome, review }: Facts): Advice | undefined {
  if (!isThroughUnsetPointer(outcome.exit.record) || !review) return undefined;
  return {
    cause: 'It uses a pointer in a heap block before anything has set it.',
    fix: 'Set the pointer to null where the block is made, and throw and return while it is null.',
    evidence: 'The address is the pattern with which the guarded heap fills a new block.',
  };
}

function ofTrace(facts: Facts): Advice | undefined {
  const { diagnosis, exit } = facts.outcome;
  const { kind } = diagnosis;
  // These are found after the call has returned, so what it threw on its way out is no cause.
  if (exit.phase !== 'call' || isFoundByTrial(kind) || kind.startsWith('cuda-')) return undefined;
  const events = eventsOf(facts);
  const throwing = events.findIndex(isThrow);
  // A fault right after a throw may lie in the code that cleans up for it.
  const goesOn = throwing >= 0 && (throwing < events.length - 1 || kind === 'fatal-error');
  if (goesOn || events.some(({ status }) => status === PENDING_EXCEPTION))
    return {
      cause: 'It went on with an exception pending.',
      fix: RETURN_AFTER_THROW,
      evidence: 'The trace shows further calls of Node-API after the exception.',
    };
  const last = events.at(-1);
  const failed = MEMORY_KINDS.includes(kind) ? failedQuestion(events) : last;
  const isShown =
    STOPS.includes(kind) ||
    (failed === last && (facts.program.misuse === 'unchecked status' || failed?.place === 'this'));
  if (!failed?.status || !isShown) return undefined;
  const sequel = STOPS.includes(kind)
    ? 'the addon ended the process instead of throwing'
    : 'its status was ignored';
  return {
    cause: `${failure(failed)}, and ${sequel}.`,
    fix: CHECK_STATUS,
    evidence: 'The trace shows that failure just before the fault.',
  };
}

const THROW_INTO_TERMINATED: Advice = {
  cause:
    'node-addon-api ends the process when it cannot throw, and a worker that is being terminated takes no exception.',
  fix: 'Define `NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS` for the build, which needs node-addon-api 4.2 or later.',
  evidence: 'It ends in the error that node-addon-api raises then, and the script terminates a worker.',
};

function adviceOn(facts: Facts): Advice | undefined {
  if (facts.proof) return facts.proof.advice;
  if (mayBeForeign(facts, facts.knowledge)) return undefined;
  if (isThrowIntoTerminated(facts)) return THROW_INTO_TERMINATED;
  return ofReceiver(facts) ?? ofMemory(facts) ?? ofTrace(facts);
}

export function explain(facts: Facts): Finding['explanation'] {
  const onCuda = explainOnCuda(facts);
  const advice = adviceOn(facts);
  if (onCuda || !advice) return onCuda ?? null;
  const { cause, fix, evidence } = advice;
  return {
    cause,
    mend: typeof fix === 'string' ? fix : (fix[bindingStyleOf(facts.binary)] ?? fix.c),
    evidence,
  };
}
