// Says why a fault happens, where the trace or the program shows it.
import { isFoundByTrial } from '../checks/registry.js';
import { MEMORY_KINDS } from '../crash/memory-kinds.js';
import { isThroughUnsetPointer, NULL_PAGES } from '../crash/recognisers/signals.js';
import { isCloser } from '../learn/entry-roles.js';
import { placeName } from '../program/places.js';
import { callsOf, type Call, type Misuse } from '../program/program.js';
import { contentsOf, usedIds } from '../program/walk.js';
import { decodeTrace, type TraceEvent } from '../protocol/trace.js';
import type { BindingStyle } from '../target/binding-style.js';
import { failedQuestion } from '../triage/misuse.js';
import type { Fault } from '../triage/verdict.js';

export interface Explanation {
  cause: string;
  fix: string;
  /** Set where one habit, fixed in the same way everywhere, is behind many faults. */
  habit?: string;
}

type Fixes = Partial<Record<BindingStyle, string>> & { c: string };

const CHECK_STATUS: Fixes = {
  c: 'Check each `napi_status`; on a failure, throw a TypeError and return NULL.',
  'node-addon-api':
    'Test the type (`IsNumber()`, `IsBuffer()`, …) before `As<T>()`, and return after throwing.',
  rust: 'Return the error with `?` instead of unwrapping it or ignoring the status.',
};
const RETURN_AFTER_THROW: Fixes = {
  c: 'Return as soon as a call fails or you have thrown.',
  'node-addon-api':
    'Without C++ exceptions, `ThrowAsJavaScriptException()` and a failed conversion do not leave the function: return after each, or when `env.IsExceptionPending()`.',
  rust: 'Return the error with `?` as soon as a call fails.',
};
const CHECK_TYPE: Fixes = {
  c: 'Tag each object with `napi_type_tag_object`, and check the tag before you use its pointer.',
  'node-addon-api': 'Check `CheckTypeTag()` or `InstanceOf()` before `Unwrap()`.',
  nan: 'Check `HasInstance()` on the class template before `Unwrap()`.',
  rust: 'Take the argument as the class itself, or check `instance_of` before unwrapping it.',
};

const placeOfQuestion = ({ place }: TraceEvent) =>
  place === undefined ? 'a value' : place === 'this' ? '`this`' : placeName(place);
const isThrow = ({ call }: TraceEvent) => call.startsWith('napi_throw');

interface Clues {
  fault: Fault;
  last: Call | undefined;
  /** From the last cleared exception on. */
  events: TraceEvent[];
  fix: (fixes: Fixes) => string;
}

function misuse({ fault, events, fix }: Clues): Explanation | undefined {
  const failed = failedQuestion(events) ?? events.find(({ status }) => status !== 0);
  const { kind } = fault.outcome.diagnosis;
  // These are found after the call has returned, so what it threw on its way out is no cause.
  const isFoundAfter = isFoundByTrial(kind) || kind.startsWith('cuda-');
  const isShown = fault.program.misuse === 'unchecked status';
  if ((fault.outcome.exit.phase !== 'call' && !isShown) || kind === 'hang' || isFoundAfter) return undefined;
  // For a memory fault, triage has tried whether it goes away with a value of the right type.
  if (MEMORY_KINDS.includes(kind) && !isShown) return undefined;
  if (events.some(isThrow) || events.some(({ status }) => status === 10)) {
    const first =
      failed && !isThrow(failed) ? `\`${failed.call}\` failed on ${placeOfQuestion(failed)}` : 'It threw';
    return {
      cause: `${first}, and it went on with the exception pending.`,
      fix: fix(RETURN_AFTER_THROW),
    };
  }
  if (!failed) return undefined;
  const stops = !MEMORY_KINDS.includes(kind) && kind !== 'arithmetic';
  const sequel = stops
    ? 'the addon ended the process instead of throwing'
    : 'the status was ignored, so the result was never set';
  return {
    cause: `\`${failed.call}\` failed on ${placeOfQuestion(failed)}, and ${sequel}.`,
    fix: fix(CHECK_STATUS),
  };
}

function foreignObject({ fault, events, fix }: Clues): Explanation | undefined {
  if (fault.program.misuse !== 'foreign object') return undefined;
  const taken = events.find(
    ({ call, status, place }) => /_unwrap$|_external$/.test(call) && status === 0 && place,
  );
  const source = taken ? `\`${taken.call}\` gave the pointer of ${placeOfQuestion(taken)},` : 'It was given';
  return { cause: `${source} an object of another type, and it was used unchecked.`, fix: fix(CHECK_TYPE) };
}

const UNCHECKED_SIZE = 'unchecked size';

const SHOWN_BY_TRIAL: Partial<Record<Misuse, Explanation>> = {
  'empty buffer': {
    cause: 'It fails only with an empty or detached buffer, whose data is a null pointer.',
    fix: 'Check the length of each buffer before you use its data.',
    habit: UNCHECKED_SIZE,
  },
  'raw address': {
    cause: 'A number from JavaScript is used as an address.',
    fix: 'Check the number, or take a handle in its place. If that is by design, mark the entry `unsafe` in the config file.',
  },
};

const shownByTrial = ({ fault: { program } }: Clues) => program.misuse && SHOWN_BY_TRIAL[program.misuse];

function unsetPointer({ fault }: Clues): Explanation | undefined {
  if (!isThroughUnsetPointer(fault.outcome.exit.record)) return undefined;
  const [maker, user] = callsOf(fault.program);
  return {
    cause: 'It uses a pointer in a heap block before anything has set it.',
    fix: 'Initialise each member where the object is made, and check the pointer before you use it.',
    habit: maker && user && `unset by ${maker.entry}`,
  };
}

function midCall({ last }: Clues): Explanation | undefined {
  const inner = last && contentsOf([last]).steps[1];
  if (!inner) return undefined;
  const deed =
    inner.op === 'call'
      ? `calls \`${inner.entry}\``
      : `${inner.op === 'resize' ? 'resizes' : 'detaches'} a buffer`;
  return {
    cause: `JavaScript that runs in the middle of the call ${deed}, and the addon goes on with what it fetched before.`,
    fix: 'Fetch pointers and lengths only after the last callback, getter or coercion, or fetch them again after each.',
    habit: inner.op === 'call' ? undefined : 'detached in a call',
  };
}

function afterClose({ fault, last }: Clues): Explanation | undefined {
  const taken = last && usedIds([last]);
  const closer = callsOf(fault.program).find(
    (call) => call !== last && isCloser(call.entry) && [...usedIds([call])].some((id) => taken?.has(id)),
  );
  if (!closer) return undefined;
  return {
    cause: `\`${closer.entry}\` leaves the object in a state that this call does not check for.`,
    fix: 'Mark the object as closed, and throw when it is used after that.',
    habit: `after ${closer.entry}`,
  };
}

function collectedEarly({ fault: { program, outcome } }: Clues): Explanation | undefined {
  if (outcome.exit.phase !== 'async' || !program.steps.some(({ op }) => op === 'gc')) return undefined;
  return {
    cause: 'An object is collected while async work still uses its native part.',
    fix: 'Hold a reference to it (`napi_create_reference`, `Persistent`) until the work has completed.',
  };
}

const isNull = ({ outcome: { diagnosis, exit } }: Fault) =>
  diagnosis.kind === 'segfault' && (exit.record?.address ?? NULL_PAGES) < NULL_PAGES;

function unready({ fault, last }: Clues): Explanation | undefined {
  const [maker, ...others] = callsOf(fault.program);
  const isBare = maker && maker.args.length <= 1 && others.length === 1 && fault.program.steps.length === 2;
  const stops =
    fault.outcome.diagnosis.kind === 'assertion' && last?.args.every(({ kind }) => kind !== 'undefined');
  if (!isBare || !(isNull(fault) || (stops && maker.args.length === 0 && maker.access === 'new')))
    return undefined;
  return {
    cause: `\`${maker.entry}\` gives an object whose native part is not made, or not opened yet, and this call counts on it.`,
    fix: 'Throw in the constructor, or check in each method that the object is ready.',
    habit: `unready ${maker.entry}`,
  };
}

function noArguments({ fault, last }: Clues): Explanation | undefined {
  if (
    !isNull(fault) ||
    fault.program.steps.length > 1 ||
    last?.args.length !== 0 ||
    fault.outcome.exit.phase !== 'call'
  )
    return undefined;
  return {
    cause: 'Called alone and without arguments, it uses a null pointer.',
    fix: 'Throw when an argument is missing, or when what must be set up first is not.',
    habit: 'no arguments',
  };
}

/** Shrinking has left a buffer of one byte or none, and the addon took it. */
function anySize({ fault: { outcome } }: Clues): Explanation | undefined {
  const { size, offset } = outcome.exit.record?.facts ?? {};
  if (outcome.diagnosis.kind !== 'buffer-overrun' || Number(size) > 1 || !(Number(offset) >= 0))
    return undefined;
  return {
    cause: 'It takes a buffer however short, and goes past its end.',
    fix: 'Check the length of each buffer against what the call will read or write.',
    habit: UNCHECKED_SIZE,
  };
}

const EXPLAINERS = [
  foreignObject,
  unsetPointer,
  shownByTrial,
  midCall,
  collectedEarly,
  misuse,
  afterClose,
  unready,
  noArguments,
  anySize,
];

export function explain(fault: Fault, style: BindingStyle): Explanation | undefined {
  const last = callsOf(fault.program).at(-1);
  const traced = last?.entry === fault.entry ? decodeTrace(fault.outcome.run.trace ?? '') : [];
  const cleared = traced.findLastIndex(({ call }) => call === 'napi_get_and_clear_last_exception');
  // node-addon-api clears an exception only to throw it again, and dies of the second throw.
  const events = fault.outcome.diagnosis.kind === 'fatal-error' ? traced : traced.slice(cleared + 1);
  const clues = { fault, last, events, fix: (fixes: Fixes) => fixes[style] ?? fixes.c };
  for (const explainer of EXPLAINERS) {
    const explanation = explainer(clues);
    if (explanation) return explanation;
  }
  return undefined;
}
