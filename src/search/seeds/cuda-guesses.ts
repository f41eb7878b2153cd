// Plain values for the arguments of a CUDA binding whose role is not known yet. A wild one may cost a context.
import { KERNELS, KERNELS_AS_C, KERNELS_AS_PTX } from '../../mutate/kernels.js';
import type { Call } from '../../program/program.js';
import type { Shape, Slot } from '../../program/shape.js';
import { numberValue, stringValue, UNDEFINED, type Value } from '../../program/value.js';
import type { EntryState } from '../entry-state.js';
import { bufferOf, BYTES, HANDLES, numberLike, textLike, type CudaChain } from './cuda-chain.js';

/** What goes where an array is taken as well as other things. Each program keeps to one of these. */
const LISTS = ['none', 'empty', 'shape', 'shape'] as const;
/** Each position has a number of its own from here on, so that a trace tells where it went. It fits any shape. */
const FIRST_MARK = 3;
const PROBED_ARGUMENTS = 6;

interface Place {
  old: Value;
  slot: Slot;
  position: number;
  lists: (typeof LISTS)[number];
  /** The roles that the entry's name or its error speaks of, and `object` if it speaks of one. */
  hinted: string[];
}

function handleFor(chain: CudaChain, { hinted }: Place, roles: string[], family = ''): Value | undefined {
  const { random } = chain.draft;
  const typesOf = (some: string[]) =>
    some.flatMap((role) => chain.typesFor(role)).filter((type) => type.startsWith(family));
  const likely = random.chance(0.7) ? typesOf(hinted.filter((role) => roles.includes(role))) : [];
  const type: string | undefined = random.pick(likely.length > 0 ? likely : typesOf(roles));
  const made = chain.make(type);
  if (made && type.endsWith(' program') && random.chance(0.5)) chain.compile(made);
  return made;
}

function guess(chain: CudaChain, place: Place): Value {
  const { random } = chain.draft;
  const { old, slot, position, lists } = place;
  const asks = (...types: Shape['type'][]) => slot.shapes.some(({ type }) => types.includes(type));
  const mark = FIRST_MARK + position;
  const isOnly = (type: Shape['type']) => asks(type) && slot.shapes.every((shape) => shape.type === type);
  if (old.kind === 'ref' && (random.chance(0.6) || !asks('number', 'bigint', 'bytes'))) return old;
  const takesList = isOnly('array') || (asks('array') && lists !== 'none' && !asks('bytes', 'number'));
  if (takesList) return { kind: 'array', items: lists === 'empty' ? [] : [mark, 1, 1].map(numberValue) };
  const text = random.pick([KERNELS.idle, KERNELS_AS_C, KERNELS_AS_PTX]);
  if (asks('string') && !asks('number')) return stringValue(text);
  if (isOnly('bytes')) return random.chance(0.3) ? textLike(bufferOf(0), text) : bufferOf(BYTES);
  // A later pointer is as likely to be a stream, for which anything but null is fatal.
  if (asks('bytes'))
    return (
      (random.chance(position < 2 ? 0.6 : 0.2) && handleFor(chain, place, ['address'])) || numberValue(0)
    );
  const mayBeObject = slot.shapes.length === 0 && place.hinted.includes('object') && random.chance(0.7);
  if (isOnly('object') || mayBeObject) return old.kind === 'object' ? old : { kind: 'object', fields: [] };
  if (slot.shapes.length > 0 && !asks('number', 'bigint', 'array')) return old;
  const zero: Value =
    asks('bigint') && !asks('number', 'array') ? { kind: 'bigint', value: '0' } : numberValue(0);
  // A handle mostly comes first.
  const isHandle = random.chance(zero.kind === 'bigint' ? 0.9 : position === 0 ? 0.5 : 0.1);
  const made = isHandle && handleFor(chain, place, ['address', ...HANDLES], zero.kind);
  return (
    made ||
    numberLike(zero, slot.shapes.length === 0 ? random.below(2) : random.pick([0, 0, 1, 2, mark, mark]))
  );
}

/** `round` counts the entry's programs. */
export function withGuesses(
  chain: CudaChain,
  state: EntryState,
  call: Call,
  round: number,
  refusal = '',
): Call {
  const words = `${state.entry.name} ${refusal}`
    .toLowerCase()
    .replace(/pointer|ptr|mem/, 'address')
    .replace(/kernel|launch/, 'function');
  const hinted = ['address', 'object', ...HANDLES].filter((role) => words.includes(role));
  const { params } = state.signature;
  // An argument that is left out may never be asked about, and their number may choose between two forms of a call.
  const isProbing = params.length === 0 || (state.accepted === 0 && round % 3 === 0);
  const fewer = Number(params.length > 1 && chain.draft.random.chance(0.25));
  const count = isProbing
    ? Math.max(params.length, state.signature.arity ?? PROBED_ARGUMENTS)
    : params.length - fewer;
  const args = Array.from({ length: count }, (_, position) => {
    const slot = params[position] ?? { shapes: [] };
    const old = call.args[position] ?? UNDEFINED;
    const hasRole = state.cuda.flows.some(({ path }) => path[0] === position);
    return hasRole ? old : guess(chain, { old, slot, position, hinted, lists: LISTS[round % LISTS.length]! });
  });
  return { ...call, id: chain.draft.nextId, args };
}
