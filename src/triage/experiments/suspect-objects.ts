// Objects that seem to be of another type than a call takes. That is a guess, which only holds other claims back.
import { MEMORY_KINDS } from '../../detect/crash/memory-kinds.js';
import type { Handle } from '../../mutate/slice.js';
import { handleIn } from '../../mutate/swaps.js';
import { callsOf, type Call, type Program } from '../../program/program.js';
import type { FailingProgram } from '../../protocol/crash.js';
import { wordsOf } from '../../support/name-words.js';
import type { Knowledge } from './knowledge.js';
import { isUnwrapped, traceOf } from './questions.js';

export interface Passed {
  call: Call;
  position: number;
  handle: Handle;
}

export function handlesPassed({ steps }: Program, knowledge: Knowledge): Passed[] {
  const handles = knowledge.handlesOf(steps);
  return callsOf({ steps }).flatMap((call) =>
    call.args.flatMap((arg, position) => {
      const handle = handleIn(arg, handles);
      return handle ? { call, position, handle } : [];
    }),
  );
}

/** Its name points to one of `types`, and not to `type`. A word that several types have points to none. */
export function isNamedForAnother(entry: string, type: string, types: string[]): boolean {
  const owners = wordsOf(entry)
    .map((word) => types.filter((one) => wordsOf(one).includes(word)))
    .flatMap((having) => (having.length === 1 ? having : []));
  return owners.length > 0 && !owners.includes(type);
}

/** It passes an object that seems to be of another type than the entry takes, going by names and by the trace. */
export function passesSuspect(failing: FailingProgram, knowledge: Knowledge): boolean {
  const { program, outcome } = failing;
  const last = callsOf(program).at(-1);
  const types = knowledge.handleTypes();
  const makers = new Set(knowledge.handlesOf(program.steps).map(({ id }) => id));
  const seemsUnchecked = ({ call, position, handle }: Passed) => {
    if (call === last && traceOf(failing).length > 0) return isUnwrapped(failing, position);
    // Without a trace there is only the name of the call that failed, and a maker is named for what it makes.
    const hasFailed = call.entry === (outcome.run.entry ?? last?.entry);
    return hasFailed && !makers.has(call.id) && isNamedForAnother(call.entry, handle.type, types);
  };
  return handlesPassed(program, knowledge).some((passed) => {
    const { call, position, handle } = passed;
    const sharesWord = wordsOf(handle.type).some((word) => wordsOf(call.entry).includes(word));
    const wanted = knowledge.entry(call.entry)?.typeInPlaceOf(position, handle.type);
    // A replayed finding may be examined before the search has seen what the entry takes.
    const isUnknown = knowledge.entry(call.entry)?.seeds.length === 0;
    return (
      !sharesWord && (isUnknown || (types.length > 1 && (seemsUnchecked(passed) || wanted !== undefined)))
    );
  });
}

/** In an object of another type any field may seem unset, and any step may seem to matter. */
export const mayBeForeign = (failing: FailingProgram, knowledge: Knowledge): boolean =>
  MEMORY_KINDS.includes(failing.outcome.diagnosis.kind) && passesSuspect(failing, knowledge);
