// Leads each entry of a CUDA binding to a call that CUDA takes, and then to the edges of that call.
import { accessOf, holderOf, makeCall } from '../../mutate/calls.js';
import { refTo, type Draft } from '../../mutate/draft.js';
import type { Brief } from '../../mutate/slice.js';
import type { Example, Flow } from '../learn/cuda-calls.js';
import { changePlace } from '../../program/places.js';
import type { Call, Program } from '../../program/program.js';
import { nextId } from '../../program/walk.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { bufferOf, BYTES, CudaChain, HANDLES, numberLike, valueAt } from './cuda-chain.js';
import { withGuesses } from './cuda-guesses.js';
import type { Strategy } from './strategy.js';

/** How many programs an entry gets each time that something new is known. */
const TRIES = { stuck: 192, working: 48, offCard: 4 };
/** Those behind a crash are made in vain. */
const PER_SLICE = { sound: 96, crashing: 11 };
/** Compiling takes as long as hundreds of other calls. */
const COMPILED_SHARE = 0.05;
const RELEASES = /Free|Destroy|Unload|Unregister/;

type Edge = 'freed' | 'compiled' | 'host memory' | 'short' | number;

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
  function: ['compiled', 'freed'],
  image: ['compiled'],
};

interface Progress {
  /** How much was known when its tries were last renewed. */
  known: string;
  left: number;
  round: number;
  edges: Set<string>;
}

function atEdge(chain: CudaChain, call: Call, { path, role }: Flow, edge: Edge): Call | undefined {
  const old = valueAt(call.args, path);
  if (edge === 'compiled') return chain.hasCompiled ? call : undefined;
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

/** A call with no arguments, for an entry whose first calls have all crashed. */
function bareCall({ entry, givesPromise }: EntryState, { focus, recipes }: Brief): Example | undefined {
  const [recipe] = focus.receivers.flatMap((type) => recipes[type] ?? []);
  if (entry.owner !== undefined && !recipe) return undefined;
  const steps = recipe?.steps ?? [];
  const holder = recipe ? refTo(recipe.handles[0]!) : holderOf(entry);
  return {
    steps,
    call: makeCall(nextId(steps), entry, accessOf(entry, true), holder, undefined, [], givesPromise),
  };
}

function* edgePrograms(
  state: EntryState,
  surface: SurfaceState,
  draft: Draft,
  done: Set<string>,
): Iterable<Program> {
  const { hasWorked, example, flows } = state.cuda;
  for (const flow of hasWorked && example ? flows : [])
    for (const edge of EDGES[flow.role] ?? []) {
      const key = `${String(flow.path)} ${flow.role} ${edge}`;
      if (done.has(key)) continue;
      const chain = new CudaChain(draft, surface, edge === 'compiled');
      const call = atEdge(chain, chain.callOf(state, example!), flow, edge);
      if (!call) continue;
      done.add(key);
      yield { steps: [...draft.steps, call] };
    }
}

function* plainPrograms(
  state: EntryState,
  surface: SurfaceState,
  draft: Draft,
  progress: Progress,
): Iterable<Program> {
  const { example, hasWorked } = state.cuda;
  const { random, brief } = draft;
  const seeds = brief.seeds.filter(({ call }) => !call.self);
  while (progress.left > 0) {
    const seed = example ? undefined : random.weighted(seeds);
    const start = example ?? seed ?? bareCall(state, brief);
    if (!start || start.call.access === 'get') return;
    progress.left--;
    const chain = new CudaChain(draft, surface, random.chance(COMPILED_SHARE));
    const fitted = chain.callOf(state, start);
    const guesses = !hasWorked || random.chance(0.5);
    const call = guesses ? withGuesses(chain, state, fitted, progress.round++, seed?.refusal) : fitted;
    yield { steps: [...draft.steps, call] };
  }
}

export class CudaChains implements Strategy {
  readonly needsCard = true;
  private readonly progress = new Map<EntryState, Progress>();
  private readonly made = new WeakMap<Program, 'edge' | 'plain'>();

  constructor(private readonly guardsBytes: boolean) {}

  propose(state: EntryState, surface: SurfaceState, draft: Draft): Program[] {
    const { cuda, accepted, signature } = state;
    const progress = this.progress.get(state) ?? { known: '', left: 0, round: 0, edges: new Set<string>() };
    this.progress.set(state, progress);
    const flows = [...surface.entries.values()].reduce((sum, other) => sum + other.cuda.flows.length, 0);
    const known = [
      surface.objects.typeCount,
      surface.cudaPrologue.steps?.length,
      flows,
      cuda.hasWorked,
      signature.params.length,
    ].join();
    const tries = cuda.hasWorked
      ? TRIES.working
      : accepted > 0 && !cuda.hasReached
        ? TRIES.offCard
        : TRIES.stuck;
    // Nothing is known of an entry's arguments before its first call.
    if (state.slices === 0) progress.left = 1;
    else if (known !== progress.known) Object.assign(progress, { known, left: tries });

    // Edges that a crash kept from running go first. The others are made anew, from what is known now.
    const waiting = state.queued.splice(0);
    state.queued.push(...waiting.filter((program) => !this.made.has(program)));
    const programs = waiting.filter((program) => this.made.get(program) === 'edge');
    const watch = this.guardsBytes ? ({ bytes: 'after' } as const) : undefined;
    const add = ({ steps }: Program, sort: 'edge' | 'plain') => {
      const program = { steps, watch };
      this.made.set(program, sort);
      return surface.mayRun(program) ? programs.push(program) : programs.length;
    };
    for (const program of edgePrograms(state, surface, draft, progress.edges)) add(program, 'edge');
    const room = programs.length + (state.crashesInRow > 0 ? PER_SLICE.crashing : PER_SLICE.sound);
    for (const program of plainPrograms(state, surface, draft, progress))
      if (add(program, 'plain') >= room) break;
    return programs;
  }
}
