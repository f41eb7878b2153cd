// Gives a cause and a fix, but only where a trial or the trace has shown them.
import { isFoundByTrial } from '../checks/registry.js';
import { MEMORY_KINDS } from '../crash/memory-kinds.js';
import { isThroughUnsetPointer } from '../crash/recognisers/signals.js';
import type { Family } from '../program/family.js';
import { placeName } from '../program/places.js';
import type { Step } from '../program/program.js';
import type { TraceEvent } from '../protocol/trace.js';
import type { Finding } from '../report/report.js';
import type { BindingStyle } from '../target/binding-style.js';
import { failedQuestion } from '../triage/misuse.js';
import type { Reason } from '../triage/review/reason.js';
import { eventsOf, isThrow, isThrowIntoTerminated, mayBeForeign, type Facts } from './facts.js';
import { explainOnCuda } from './on-cuda.js';

type Fixes = Partial<Record<BindingStyle, string>> & { c: string };

interface Explanation {
  cause: string;
  fix: Fixes | string;
  evidence: string;
}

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
const CHECK_CLASS: Fixes = {
  c: 'Tag each object with `napi_type_tag_object`, and check the tag before you use its pointer.',
  'node-addon-api': 'Tag each object with `TypeTag()`, and call `CheckTypeTag()` before you use its pointer.',
  nan: 'Check `HasInstance()` on the class template before `Unwrap()`.',
  rust: 'Check `instance_of` on the object before you unwrap it.',
};

const FAMILY_NAMES: Partial<Record<Family, string>> = {
  bytes: 'a buffer',
  array: 'an array',
  object: 'an object',
  handle: 'an object of the right class',
};

const failure = ({ call, place }: TraceEvent) =>
  `\`${call}\` failed${place === undefined ? '' : ` on ${place === 'this' ? '`this`' : placeName(place)}`}`;

const deedOf = (step: Step) =>
  step.op === 'call'
    ? `calls \`${step.entry}\``
    : `${step.op === 'resize' ? 'resizes' : 'detaches'} a buffer`;

/** `external from open()` */
const objectName = (type: string) => (type.includes(' ') ? `the ${type}` : `a \`${type}\``);

function wrongType({ path, right }: Reason & { type: 'wrong type' }, facts: Facts): Explanation {
  const events = eventsOf(facts);
  const failed = events.find(({ status, place }) => status !== 0 && String(place) === String(path));
  const [place, wanted] = [placeName(path), FAMILY_NAMES[right] ?? `a ${right}`];
  const sequel = events.some(isThrow) ? ', and it went on with the exception pending' : '';
  return {
    cause: `The call does not refuse ${place} when that is not ${wanted}${failed ? `: \`${failed.call}\` failed on it${sequel}` : ''}.`,
    fix: `Check that ${place} is ${wanted} before anything else is done. If it is not, throw a TypeError and return.`,
    evidence: `With ${wanted} there, this fault does not occur.`,
  };
}

function ofReason(reason: Reason, facts: Facts): Explanation | undefined {
  switch (reason.type) {
    case 'without new':
      return {
        cause: 'The constructor does not refuse a call without `new`.',
        fix: 'Throw and return when there is no `new.target` (`napi_get_new_target`, `IsConstructCall()`).',
        evidence: 'With `new`, this fault does not occur.',
      };
    case 'foreign receiver':
      return {
        cause: 'It takes its `this` for an object of its own class, without checking.',
        fix: CHECK_CLASS,
        evidence: reason.isTried
          ? 'On an object of its own class, this fault does not occur.'
          : 'The trace shows that it unwraps `this` and never asks for its class.',
      };
    case 'foreign object':
      return {
        cause: `\`${reason.entry}\` takes ${objectName(reason.given)} as argument ${reason.position}, an object of another type, and uses it unchecked.`,
        fix: CHECK_CLASS,
        evidence: `With ${objectName(reason.right)} in its place, this fault does not occur.`,
      };
    case 'wrong type':
      return wrongType(reason, facts);
    case 'half-made':
      return reason.opener
        ? {
            cause: `The object from \`${reason.maker}\` is used before \`${reason.opener}\`, and nothing checks for that.`,
            fix: 'In each call that needs the object to be ready, throw and return while it is not.',
            evidence: `After \`${reason.opener}\`, this fault does not occur.`,
          }
        : {
            cause: `\`${reason.maker}\` gives an object that is not fit for this call, and the call goes on with it.`,
            fix: `Have \`${reason.maker}\` refuse to make such an object, or have each call throw and return when it meets one.`,
            evidence: 'With an object that was made in another way, this fault does not occur.',
          };
    case 'after call':
      return {
        cause: `\`${reason.entry}\` leaves a state that this call does not check for.`,
        fix: `Have each later use check for the state that \`${reason.entry}\` leaves, and stop before it touches what is gone.`,
        evidence: `Without the call of \`${reason.entry}\`, this fault does not occur.`,
      };
    case 'left behind':
      return reason.isLock
        ? {
            cause: `\`${reason.call}\` leaves a lock held, and a later call waits for it for ever.`,
            fix: `Release the lock on every way out of \`${reason.call}\`.`,
            evidence: `The stack shows a wait for a lock, and without the call of \`${reason.call}\` the script ends.`,
          }
        : undefined;
    case 'mid-call':
      return {
        cause: `JavaScript that runs in the middle of the call ${deedOf(reason.step)}, and the addon goes on as if it had not.`,
        fix:
          reason.step.op === 'call'
            ? `Have \`${reason.step.entry}\` refuse to run during this call, or fetch the object's state again after each callback.`
            : 'Fetch pointers and lengths only after the last callback, getter or coercion, or fetch them again after each.',
        evidence: 'When that JavaScript does nothing, this fault does not occur.',
      };
    case 'collected':
      return {
        cause: 'An object is collected while its native part is still in use.',
        fix: 'Hold a reference to it (`napi_create_reference`, `Persistent`) for as long as work or another object uses that part.',
        evidence: 'Without the garbage collection, this fault does not occur.',
      };
    case 'not text':
      return {
        cause: 'It takes a buffer for a string without checking that it holds UTF-8.',
        fix: 'Convert it with `str::from_utf8` in place of `from_utf8_unchecked`, and return the error.',
        evidence: 'With its invalid bytes replaced, this fault does not occur.',
      };
    case 'short buffer':
      return {
        cause:
          facts.program.misuse === 'empty buffer'
            ? 'It takes an empty or detached buffer, whose data is a null pointer.'
            : 'It takes a buffer that is too short for the call.',
        fix: 'Check the length of each buffer against what the call will read or write.',
        evidence: 'With long buffers, this fault does not occur.',
      };
  }
}

function ofMemory({ program, outcome, review }: Facts): Explanation | undefined {
  if (program.misuse === 'raw address')
    return {
      cause: 'A number from JavaScript is used as an address.',
      fix: 'Refuse the call, or take a handle in place of the number. If it is by design, mark the entry `unsafe` in the config file.',
      evidence: 'With another number, the fault is at that address.',
    };
  if (!isThroughUnsetPointer(outcome.exit.record) || !review) return undefined;
  return {
    cause: 'It uses a pointer in a heap block before anything has set it.',
    fix: 'Set the pointer to null where the block is made, and throw and return while it is null.',
    evidence: 'The address is the pattern with which the guarded heap fills a new block.',
  };
}

function ofTrace(facts: Facts): Explanation | undefined {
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
  const isShown = STOPS.includes(kind) || (facts.program.misuse === 'unchecked status' && failed === last);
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

const THROW_INTO_TERMINATED: Explanation = {
  cause:
    'node-addon-api ends the process when it cannot throw, and a worker that is being terminated takes no exception.',
  fix: 'Define `NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS` for the build, which needs node-addon-api 4.2 or later.',
  evidence: 'The fatal error names the throw, and the script terminates a worker.',
};

export function explain(facts: Facts, style: BindingStyle): Finding['explanation'] {
  const reason = facts.review?.reason;
  const onCuda = explainOnCuda(facts);
  if (onCuda) return onCuda;
  // In an object of another type any field may seem unset, and any state may seem to hold.
  if (mayBeForeign(facts)) return null;
  const found =
    (reason && ofReason(reason, facts)) ??
    (isThrowIntoTerminated(facts) ? THROW_INTO_TERMINATED : (ofMemory(facts) ?? ofTrace(facts)));
  if (!found) return null;
  const { cause, fix, evidence } = found;
  return { cause, mend: typeof fix === 'string' ? fix : (fix[style] ?? fix.c), evidence };
}
