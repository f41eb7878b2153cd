// Leads each entry of a CUDA binding to a call that CUDA takes, and then to the edges of that call.
import { fits } from '../../generate/arguments.js';
import type { Draft } from '../../generate/draft.js';
import { KERNELS, KERNELS_AS_C, KERNELS_AS_PTX } from '../../generate/kernels.js';
import type { Seed } from '../../generate/slice.js';
import type { Example, Flow } from '../../learn/cuda-calls.js';
import { changePlace } from '../../program/places.js';
import type { Call, Program } from '../../program/program.js';
import type { Slot } from '../../program/shape.js';
import { numberValue, UNDEFINED, type Value } from '../../program/value.js';
import { neededFor } from '../../program/walk.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { bufferOf, BYTES, CudaChain, HANDLES, numberLike, textLike, valueAt } from './cuda-chain.js';
import { paced, type Proposer } from './paced.js';
import type { SeedSource } from './seed-source.js';

/** How many programs an entry gets each time that something new is known. */
const TRIES = { stuck: 192, working: 24, offCard: 4 };
/** A chain is long and little else gets along it, so these programs may outnumber an entry's others. */
const PACE = { perSlice: 96, share: 2 };
const RELEASES = /Free|Destroy|Unload/;
/** Small enough for any shape of a launch, and each unlike the others, so that a trace tells where it went. */
const MARKS = [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18];

type Edge = 'freed' | 'host memory' | 'short' | number;

const EDGES: Record<string, Edge[]> = {
  address: ['freed', 'host memory', 'short'],
  host: ['short'],
  count: [BYTES + 1, 0, 64 * BYTES],
  offset: [BYTES, BYTES - 1, -1],
  extent: [BYTES / 4 + 1, BYTES + 1, 0],
  grid: [0, BYTES],
  block: [0, 1025],
  shared: [2 ** 20],
  ...Object.fromEntries(HANDLES.map((role) => [role, ['freed']])),
};

interface Progress {
  /** How much was known when its tries were last renewed. */
  known: string;
  left: number;
  edges: Set<string>;
}

/** Something for a place whose role is not known yet. */
function guess(chain: CudaChain, old: Value, slot: Slot, position: number, hints: string): Value {
  const { random } = chain.draft;
  const type = slot.shapes.length > 0 ? random.pick(slot.shapes).type : old.kind;
  if (old.kind !== 'undefined' && fits(old, slot) && random.chance(old.kind === 'ref' ? 0.7 : 0.25))
    return old;
  if (type === 'string' || (type === 'bytes' && random.chance(0.3)))
    return textLike(
      type === 'bytes' ? bufferOf(0) : old.kind === 'bytes' ? UNDEFINED : old,
      random.pick([KERNELS.idle, KERNELS_AS_C, KERNELS_AS_PTX]),
    );
  if (type === 'bytes') return bufferOf(BYTES);
  const mark = MARKS[position % MARKS.length]!;
  if (type === 'array')
    return { kind: 'array', items: random.chance(0.7) ? [mark, 1, 1].map(numberValue) : [] };
  if (type !== 'number' && type !== 'bigint' && type !== 'ref' && type !== 'handle') return old;
  const roles = ['address', ...HANDLES];
  const hinted = roles.filter((role) => hints.includes(role));
  const types = (hinted.length > 0 && random.chance(0.6) ? hinted : roles)
    .flatMap((role) => chain.typesFor(role))
    .filter((name) => (type !== 'number' && type !== 'bigint') || name.startsWith(type));
  // A handle mostly comes first.
  const wanted = random.chance(type !== 'number' ? 0.9 : position === 0 ? 0.7 : 0.25)
    ? random.pick(types)
    : undefined;
  const made = chain.make(wanted);
  if (made && wanted?.endsWith(' program') && random.chance(0.5)) chain.compile(made);
  return (
    made ||
    numberLike(type === 'bigint' ? { kind: type, value: '0' } : UNDEFINED, random.chance(0.5) ? 0 : mark)
  );
}

function withGuesses(
  chain: CudaChain,
  { cuda, signature, entry }: EntryState,
  call: Call,
  refusal = '',
): Call {
  const hints = `${entry.name} ${refusal}`
    .toLowerCase()
    .replace(/pointer|ptr|mem/, 'address')
    .replace(/kernel|launch/, 'function');
  const { params } = signature;
  const args = Array.from({ length: Math.max(call.args.length, params.length) }, (_, position) => {
    const old = call.args[position] ?? UNDEFINED;
    const hasRole = cuda.flows.some(({ path }) => path[0] === position);
    return hasRole ? old : guess(chain, old, params[position] ?? { shapes: [] }, position, hints);
  });
  return { ...call, id: chain.draft.nextId, args };
}

function atEdge(chain: CudaChain, call: Call, { path, role }: Flow, edge: Edge): Call | undefined {
  const old = valueAt(call.args, path);
  if (edge === 'freed') {
    // A function ends with its module.
    const owner = role === 'function' ? chain.madeFrom(old) : old;
    const isFreed =
      owner?.kind === 'ref' && chain.passTo(RELEASES, role === 'function' ? 'module' : role, owner);
    return isFreed ? { ...call, id: chain.draft.nextId } : undefined;
  }
  const value = typeof edge === 'number' ? numberLike(old, edge) : bufferOf(edge === 'short' ? 1 : BYTES);
  return { ...call, args: changePlace(call.args, path, () => value) };
}

class CudaChains implements Proposer {
  private readonly progress = new Map<EntryState, Progress>();

  *propose(state: EntryState, surface: SurfaceState, draft: Draft): Iterable<Program> {
    const { cuda, accepted } = state;
    const progress = this.progress.get(state) ?? { known: '', left: 0, edges: new Set() };
    this.progress.set(state, progress);
    const known = [
      surface.objects.typeCount,
      surface.cudaPrologue.steps?.length,
      [...surface.entries.values()].reduce((sum, other) => sum + other.cuda.flows.length, 0),
      cuda.hasWorked,
    ].join();
    const tries = cuda.hasWorked
      ? TRIES.working
      : accepted > 0 && !cuda.hasReached
        ? TRIES.offCard
        : TRIES.stuck;
    if (known !== progress.known) Object.assign(progress, { known, left: tries });

    for (const flow of cuda.hasWorked && cuda.example ? cuda.flows : [])
      for (const edge of EDGES[flow.role] ?? []) {
        const key = `${String(flow.path)} ${flow.role} ${edge}`;
        if (progress.edges.has(key)) continue;
        const chain = new CudaChain(draft, surface);
        const call = atEdge(chain, chain.callOf(state, cuda.example!), flow, edge);
        if (!call) continue;
        progress.edges.add(key);
        yield { steps: [...draft.steps, call] };
      }

    const seeds = draft.slice.seeds.filter(({ call }) => !call.self && call.access !== 'get');
    while (progress.left > 0 && (cuda.example ?? seeds.length > 0)) {
      progress.left--;
      const chain = new CudaChain(draft, surface);
      const start: Partial<Seed> & Example = cuda.example ?? draft.random.weighted(seeds)!;
      const fitted = chain.callOf(state, start);
      const guesses = !cuda.example || draft.random.chance(cuda.hasWorked ? 0.2 : 0.6);
      const call =
        guesses && fitted.access !== 'get' ? withGuesses(chain, state, fitted, start.refusal) : fitted;
      yield { steps: cuda.example ? [...draft.steps, call] : neededFor([...draft.steps, call]) };
    }
  }
}

export const cudaChains = (): SeedSource => paced([new CudaChains()], PACE.perSlice, PACE.share);
