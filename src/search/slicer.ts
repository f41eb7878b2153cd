// Freezes what is known of an entry into a slice.
import type { ExecutorConfig } from '../executor/executor-config.js';
import { fits, slotAt } from '../mutate/arguments.js';
import { fillPool } from '../mutate/pool.js';
import type { Random } from '../mutate/random.js';
import { entryNamesOf, programOf, type Dictionary, type Seed, type Slice } from '../mutate/slice.js';
import { isCloser } from './learn/entry-roles.js';
import { constantsNear } from './learn/vocabulary.js';
import { placesOf } from '../program/places.js';
import type { Slot } from '../program/shape.js';
import type { Value } from '../program/value.js';
import { wordsOfBinary } from '../target/words.js';
import { isPlain, NOT_PLAIN, plainParams } from './card-crashes.js';
import type { EntryState } from './entry-state.js';
import { objectsOffCard, staysOffCard } from './off-card.js';
import { MOST_PER_SLICE, type SeedSource } from './seeds/seed-source.js';
import type { SurfaceState } from './surface-state.js';

export type Extent = Pick<Slice, 'count' | 'calls' | 'milliseconds' | 'yields'>;

const MOST = { seeds: 40, known: 600 };
/** A parser's keywords are among the words of its binary. */
const BINARY_WORDS = { plain: 6, withDocuments: 32 };
const COLLECTING_SHARE = 0.1;
/** Without a receiver, a member can only be tried on the wrong ones. */
const PROGRAMS_WITHOUT_RECEIVER = 10;
const SLICES_PER_POOL = 200;
/** One slice in so many avoids nothing, in case a trigger was blamed wrongly or hides another fault. */
const BOLD_EVERY = 8;
/** One slice in so many traces and guards as densely as an entry's first. */
const THOROUGH_EVERY = 5;
/** A fault that an entry's first programs meet may not come again in a short run, so all of those are guarded. */
const GUARDED_PROGRAMS = 400;
const MOST_HEAD_START = 1500;
/** Planning a slice takes milliseconds, which a series has little to learn in return for. */
const LEAST_SERIES_MS = { calls: 30, documents: 100 };
/** A proposed program that does not fit into the slice must wait for the entry's next turn. */
const MS_PER_FIXED = 1;
/** Only a series keeps a GPU busy, so other slices stay short there. */
const MOST_MS_ON_CARD = 120;
const NO_OBJECTS = { recipes: {}, moves: [] };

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
    private readonly sources: SeedSource[],
    private readonly random: Random,
  ) {}

  /** A `thorough` slice is no series, and varies as much as an entry's first. One for `yield` is of the best sort. */
  cut(
    surface: SurfaceState,
    state: EntryState,
    extent: Extent,
    aim: 'any' | 'thorough' | 'yield',
    /** A slice that is `plain` runs on a GPU and should not crash for its arguments' types. */
    card?: 'off' | 'plain',
  ): { slice: Slice; names: string[] } {
    const isOffCard = card === 'off';
    const isThorough = aim === 'thorough';
    const { random } = this;
    const { entry, signature, seeds: store } = state;
    const { techniques, checks, probe, cuda } = this.executorConfig;
    const learns = !probe || techniques.includes('signatures');
    const params = !learns ? [] : card === 'plain' ? plainParams(signature.params) : signature.params;
    const receivers = surface.receiversOf(state);
    const isWellTyped = ({ call }: Seed) =>
      placesOf(call.args).every(({ path, value }) => fits(value, slotAt(params, path)));
    const weighted = store
      .weighted(isWellTyped, random)
      .filter((seed) => card !== 'plain' || isPlain(seed, params))
      .filter(
        (seed) =>
          !surface.takesForeignHandle(programOf(seed)) && (!isOffCard || staysOffCard(surface, seed.steps)),
      );
    const seeds = [...random.some(weighted.slice(0, -8), MOST.seeds - 8), ...weighted.slice(-8)];
    // Proposed programs go first, but not for so long that an entry which they keep crashing has nothing else.
    const awaitsPrograms =
      state.slices < 2 ||
      (state.queued.length > MOST_PER_SLICE && state.crashesInRow === 0) ||
      (state.queued.length > 0 && (state.slices < 3 || extent.milliseconds === undefined));
    const mayRepeat = !isThorough && !awaitsPrograms && !isCloser(entry.name);
    const series = state.mix.next(
      mayRepeat ? seeds : [],
      extent,
      {
        documents: techniques.includes('formats'),
        // Without the probe each call is noted in a file, and without CUPTI what reaches CUDA is asked after each.
        bursts: probe !== undefined && (!cuda || cuda.gpu?.cupti !== undefined),
        isOnCard: state.cuda.hasReached,
      },
      aim === 'yield',
    );
    const wanted = [
      ...new Set([
        ...receivers,
        ...handleNames(params),
        ...store.accepted.slice(0, 3).flatMap(({ handles }) => handles.map(({ type }) => type)),
      ]),
    ];
    const objects = series?.ofDocuments ? NO_OBJECTS : surface.selectObjects(wanted, random);
    const { recipes, moves } = isOffCard ? objectsOffCard(surface, objects) : objects;
    const prologue = isOffCard ? undefined : surface.cudaPrologue.steps;
    const bare: Slice = {
      ...extent,
      seed: random.next(),
      from: 0,
      count:
        entry.owner !== undefined && receivers.length === 0
          ? Math.min(extent.count, PROGRAMS_WITHOUT_RECEIVER * (1 + state.slices))
          : extent.count,
      slowMs: extent.milliseconds === undefined ? 2 ** 30 : state.slowMs,
      collect: !series && surface.objects.typeCount > 0 && random.chance(COLLECTING_SHARE),
      ...(!techniques.includes('collection') && { keepsAll: true }),
      ...(series && { series, yields: false }),
      ...(series &&
        extent.milliseconds && {
          milliseconds: Math.max(
            extent.milliseconds,
            LEAST_SERIES_MS[series.ofDocuments && state.slices > 8 ? 'documents' : 'calls'],
          ),
        }),
      ...(!series &&
        !isThorough &&
        state.cuda.hasReached &&
        extent.milliseconds && { milliseconds: Math.min(extent.milliseconds, MOST_MS_ON_CARD) }),
      headStart:
        isThorough || state.slices % THOROUGH_EVERY === 0
          ? 0
          : Math.min(MOST_HEAD_START, state.programs >> 1),
      ...(prologue && { prologue }),
      fixed: [],
      focus: {
        entry,
        // A declared type can be far larger than all the rest of a slice.
        params: series?.ofDocuments ? [] : params,
        arity: learns ? signature.arity : undefined,
        givesPromise: state.givesPromise,
        callsBack: state.callsBack,
        receivers,
      },
      seeds: learns ? seeds : seeds.map((seed) => ({ ...seed, advice: undefined, frontier: undefined })),
      recipes: series ? {} : recipes,
      moves,
      dictionary: this.dictionary(surface, state),
      avoid:
        state.slices % BOLD_EVERY === BOLD_EVERY - 1 && state.stalls === 0
          ? []
          : [...state.triggers.list(), ...surface.slowHelpers.list(), ...(card === 'plain' ? NOT_PLAIN : [])],
      overloads: {},
      guards: {
        bytes: checks.some(({ guard }) => guard === 'bytes'),
        heap: checks.some(({ guard }) => guard === 'heap'),
        always: state.programs < GUARDED_PROGRAMS,
      },
      known: [...store.known],
      saturated: store.known.size >= MOST.known,
    };
    const sources = this.sources.filter(({ needsCard = false }) => !card || needsCard === (card === 'plain'));
    const proposed = series ? [] : sources.flatMap((source) => source.take(state, surface, bare));
    const fixed = proposed.filter(({ steps }) => !isOffCard || staysOffCard(surface, steps));
    state.queued.push(...proposed.filter((program) => !fixed.includes(program)));
    const names = entryNamesOf({ ...bare, fixed });
    const overloads = names.flatMap((name) => {
      const overloads = surface.entries.get(name)?.overloads;
      return overloads ? [[name, overloads] as const] : [];
    });
    return {
      slice: {
        ...bare,
        ...(bare.milliseconds && { milliseconds: bare.milliseconds + MS_PER_FIXED * fixed.length }),
        fixed,
        count: fixed.length + bare.count,
        overloads: Object.fromEntries(overloads),
      },
      names,
    };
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
    const documents = this.sources.find((source) => 'documents' in source)?.documents?.(state, random);
    const wordCount = documents?.length ? BINARY_WORDS.withDocuments : BINARY_WORDS.plain;
    const anyWords = Array.from({ length: this.binaryWords.length > 0 ? wordCount : 0 }, () =>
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
      ...(documents && { documents }),
      exports: random.some(surface.exports, 8),
    };
  }
}
