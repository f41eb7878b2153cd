// Freezes what is known of an entry into a slice.
import { fits, slotAt } from '../generate/arguments.js';
import { accessOf, holderOf, makeCall } from '../generate/calls.js';
import { refTo } from '../generate/draft.js';
import { afterClosing } from '../generate/follow-ups.js';
import { fillPool } from '../generate/pool.js';
import type { Random } from '../generate/random.js';
import { programOf, type Dictionary, type Seed, type Slice } from '../generate/slice.js';
import { isCloser } from '../learn/objects.js';
import { constantsNear } from '../learn/vocabulary.js';
import { placesOf } from '../program/places.js';
import type { Program, Step } from '../program/program.js';
import type { Slot } from '../program/shape.js';
import type { Value } from '../program/value.js';
import { allCalls, nextId } from '../program/walk.js';
import type { ExecutorConfig } from '../executor/executor-config.js';
import { wordsOfBinary } from '../target/words.js';
import type { SurfaceState } from './surface-state.js';
import type { EntryState } from './entry-state.js';

export type Extent = Pick<Slice, 'count' | 'calls' | 'milliseconds' | 'yields'>;

const MOST = { seeds: 40, fixed: 32, known: 600 };
const COLLECTING_SHARE = 0.1;
/** Without a receiver, a member can only be tried on the wrong ones. */
const PROGRAMS_WITHOUT_RECEIVER = 10;
const SLICES_PER_POOL = 200;
/** One slice in so many avoids nothing, in case a trigger was blamed wrongly or hides another fault. */
const BOLD_EVERY = 8;

const handleNames = (slots: Slot[]): string[] =>
  slots.flatMap(({ shapes }) =>
    shapes.flatMap((shape) =>
      shape.type === 'handle' ? (shape.name ?? []) : shape.type === 'object' ? handleNames(shape.fields) : [],
    ),
  );

export class Slicer {
  private made = 0;
  private pool: Dictionary['pool'] | undefined;
  private binaryWords: string[] | undefined;

  constructor(
    private readonly executorConfig: ExecutorConfig,
    private readonly binaries: string[],
    private readonly samples: Value[],
    private readonly random: Random,
  ) {}

  cut(surface: SurfaceState, state: EntryState, extent: Extent): { slice: Slice; names: string[] } {
    const { random } = this;
    const { entry, signature, seeds: store } = state;
    const { techniques, probe } = this.executorConfig;
    const learns = !probe || techniques.includes('signatures');
    const params = learns ? signature.params : [];
    const receivers = surface.receiversOf(state);
    const isWellTyped = ({ call }: Seed) =>
      placesOf(call.args).every(({ path, value }) => fits(value, slotAt(params, path)));
    const weighted = store
      .weighted(isWellTyped)
      .filter((seed) => !surface.takesForeignHandle(programOf(seed)));
    const seeds = [...random.some(weighted.slice(0, -8), MOST.seeds - 8), ...weighted.slice(-8)];
    const wanted = [
      ...new Set([
        ...receivers,
        ...handleNames(params),
        ...store.accepted.slice(0, 3).flatMap(({ handles }) => handles.map(({ type }) => type)),
      ]),
    ];
    const { recipes, moves } = surface.selectObjects(wanted, random);
    const fixed = [
      ...this.samplePrograms(state, receivers, recipes),
      ...state.queued.splice(0, MOST.fixed).filter((program) => surface.mayRun(program)),
    ];
    const steps = [...fixed, ...seeds, ...Object.values(recipes).flat()].flatMap((part) => part.steps);
    const names = [
      ...new Set([
        entry.name,
        ...allCalls(steps).map((call) => call.entry),
        ...moves.map(({ call }) => call.entry),
      ]),
    ];
    const slice: Slice = {
      ...extent,
      seed: random.next(),
      from: 0,
      count:
        fixed.length +
        (entry.owner !== undefined && receivers.length === 0
          ? Math.min(extent.count, PROGRAMS_WITHOUT_RECEIVER * (1 + state.slices))
          : extent.count),
      slowMs: extent.milliseconds === undefined ? 2 ** 30 : state.slowMs,
      collect: surface.objects.typeCount > 0 && random.chance(COLLECTING_SHARE),
      fixed,
      focus: {
        entry,
        params,
        arity: learns ? signature.arity : undefined,
        givesPromise: state.givesPromise,
        callsBack: state.callsBack,
        receivers,
      },
      seeds: learns ? seeds : seeds.map((seed) => ({ ...seed, advice: undefined, frontier: undefined })),
      recipes,
      moves,
      dictionary: this.dictionary(surface, state),
      avoid: state.slices % BOLD_EVERY === BOLD_EVERY - 1 && state.stalls === 0 ? [] : state.triggers.list(),
      overloads: Object.fromEntries(
        names.flatMap((name) =>
          surface.entries.get(name)?.overloads ? [[name, surface.entries.get(name)!.overloads!]] : [],
        ),
      ),
      guards: { bytes: techniques.includes('guarded-arguments'), heap: techniques.includes('guarded-heap') },
      known: [...store.known],
      saturated: store.known.size >= MOST.known,
    };
    const closed = this.closedPrograms(state, slice);
    return { slice: { ...slice, fixed: [...fixed, ...closed], count: slice.count + closed.length }, names };
  }

  /** Each entry meets each way of closing its handles once. */
  private closedPrograms(state: EntryState, slice: Slice): Program[] {
    const [seed] = slice.seeds
      .filter(({ accepted, call, handles }) => accepted && !call.self && handles.length > 0)
      .sort((one, other) => one.steps.length - other.steps.length);
    if (!seed) return [];
    return slice.moves.flatMap((move) => {
      const { entry } = move.call;
      const program = isCloser(entry) && !state.closersMet.has(entry) && afterClosing(slice, seed, move);
      if (program) state.closersMet.add(entry);
      return program || [];
    });
  }

  private dictionary(surface: SurfaceState, state: EntryState): Dictionary {
    const { random } = this;
    if (this.made++ % SLICES_PER_POOL === 0) this.pool = fillPool(random.next());
    if (state.slices === 0) {
      const near = constantsNear(state.entry.name, surface.constants, 16).reverse();
      state.numbers.add(near.filter((value) => typeof value === 'number'));
      state.words.add(near.filter((value) => typeof value === 'string'));
    }
    const { numbers, strings, bigints, anything } = this.pool!;
    this.binaryWords ??= this.binaries.flatMap(wordsOfBinary);
    const anyWords = Array.from({ length: this.binaryWords.length > 0 ? 6 : 0 }, () =>
      random.pick(this.binaryWords!),
    );
    return {
      pool: {
        numbers: random.some(numbers, 32),
        strings: random.some(strings, 12),
        bigints: random.some(bigints, 4),
        anything: random.some(anything, 4),
      },
      numbers: state.numbers.draw(32, random),
      words: [...anyWords, ...state.words.draw(32, random)],
      tokens: state.tokens.draw(32, random),
      comparisons: state.comparisons.draw(16, random),
      data: [...surface.data.draw(24, random), ...random.some(this.samples, 4)],
      exports: random.some(surface.exports, 8),
    };
  }

  private samplePrograms(state: EntryState, receivers: string[], recipes: Slice['recipes']): Program[] {
    const { entry, samples } = state;
    const recipe = recipes[receivers[0] ?? '']?.[0];
    if (samples.length === 0 || (entry.owner !== undefined && !recipe)) return [];
    state.samples = samples.slice(MOST.fixed);
    return samples.slice(0, MOST.fixed).map((sample) => {
      const steps: Step[] = [...(recipe?.steps ?? [])];
      const args = sample.map((arg): Value => {
        if (arg.kind !== 'factory') return arg;
        steps.push({ op: 'factory', id: nextId(steps), name: arg.name });
        return { kind: 'ref', id: nextId(steps) - 1 };
      });
      const instance = recipe && refTo(recipe.handles[0]!);
      const [holder, self] = entry.owner === undefined ? [holderOf(entry), instance] : [instance!, undefined];
      return {
        steps: [
          ...steps,
          makeCall(
            nextId(steps),
            entry,
            accessOf(entry, args.length > 0),
            holder,
            self,
            args,
            state.givesPromise,
          ),
        ],
      };
    });
  }
}
