// Freezes what is known of an entry, for a slice or for a lane of the loop.
import type { ExecutorConfig } from '../executor/executor-config.js';
import { fits, slotAt } from '../mutate/arguments.js';
import { canBeTemplate } from '../mutate/loop.js';
import { hasDocument } from '../mutate/documents.js';
import { fillPool } from '../mutate/pool.js';
import type { Random } from '../mutate/random.js';
import {
  entryNamesOf,
  programOf,
  type Brief,
  type Dictionary,
  type Seed,
  type Slice,
} from '../mutate/slice.js';
import { constantsNear } from './learn/vocabulary.js';
import { placesOf } from '../program/places.js';
import type { Slot } from '../program/shape.js';
import type { Value } from '../program/value.js';
import { holdsKind } from '../program/walk.js';
import { wordsOfBinary } from '../target/words.js';
import { CardCrashes, isPlain, NOT_PLAIN, plainParams } from './card-crashes.js';
import type { EntryState } from './entry-state.js';
import { objectsOffCard, staysOffCard } from './off-card.js';
import type { Candidate } from './priors.js';
import type { Strategies } from './strategies.js';
import type { SurfaceState } from './surface-state.js';

export type Extent = Pick<Slice, 'count' | 'calls' | 'milliseconds' | 'yields'>;

const MOST = { seeds: 40, templates: 12, dataOfLane: 6, known: 600 };
/** A parser's keywords are among the words of its binary. */
const BINARY_WORDS = { plain: 6, withDocuments: 32 };
const COLLECTING_SHARE = 0.1;
/** Without a receiver, a member can only be tried on the wrong ones. */
const PROGRAMS_WITHOUT_RECEIVER = 10;
const SLICES_PER_POOL = 200;
/** One slice or lane in so many avoids nothing, in case a trigger was blamed wrongly or hides another fault. */
export const BOLD_EVERY = 8;
/** One slice in so many traces and guards as densely as an entry's first. */
const THOROUGH_EVERY = 5;
/** A fault that an entry's first programs meet may not come again in a short run, so all of those are guarded. */
const GUARDED_PROGRAMS = 400;
const MOST_HEAD_START = 1500;
/** A proposed program that does not fit into the slice must wait for the entry's next turn. */
const MS_PER_FIXED = 1;

const handleNames = (slots: Slot[]): string[] =>
  slots.flatMap(({ shapes }) =>
    shapes.flatMap((shape) =>
      shape.type === 'handle' ? (shape.name ?? []) : shape.type === 'object' ? handleNames(shape.fields) : [],
    ),
  );

/** A guess: each option is read at each call, and a callback may run many times. */
const expenseOf = ({ steps, call }: Seed): number =>
  placesOf(call.args).reduce(
    (sum, { value }) => sum + (value.kind === 'callback' || value.kind === 'proxy' ? 8 : 1),
    1 + steps.length,
  );

/** The latest have got furthest. */
function latestAndSome(seeds: Seed[], most: number, random: Random): Seed[] {
  const latest = Math.ceil(most / 5);
  return [...random.some(seeds.slice(0, -latest), most - latest), ...seeds.slice(-latest)];
}

/** A slice that is `plain` runs on a GPU and should not crash for its arguments' types. */
type Card = 'off' | 'plain' | undefined;

const overloadsOf = ({ entries }: SurfaceState, names: string[]): Brief['overloads'] =>
  Object.fromEntries(
    names.flatMap((name) => {
      const overloads = entries.get(name)?.overloads;
      return overloads ? [[name, overloads]] : [];
    }),
  );

export class Slicer {
  readonly cardCrashes = new CardCrashes();
  private made = 0;
  private pool: Dictionary['pool'] | undefined;
  private binaryWords: string[] | undefined;

  constructor(
    private readonly executorConfig: ExecutorConfig,
    private readonly binaries: string[],
    private readonly samples: Value[],
    private readonly strategies: Strategies,
    private readonly random: Random,
  ) {}

  /** A thorough slice varies as much as an entry's first. A hurried one has no time for guards on every program. */
  cut(
    candidate: Candidate,
    extent: Extent,
    { isThorough = false, isOffCard = false, isHurried = false, mayReplay = false } = {},
  ): { slice: Slice; names: string[] } {
    const { surface, state } = candidate;
    const { random } = this;
    const { checks } = this.executorConfig;
    const card = isOffCard ? 'off' : this.cardCrashes.wantsPlain(state) ? 'plain' : undefined;
    const brief = this.briefOf(candidate, card, (seeds) => latestAndSome(seeds, MOST.seeds, random));
    const { receivers, params } = brief.focus;
    const wanted = [
      ...new Set([
        ...receivers,
        ...handleNames(params),
        ...state.seeds.accepted.slice(0, 3).flatMap(({ handles }) => handles.map(({ type }) => type)),
      ]),
    ];
    const objects = surface.selectObjects(wanted, random);
    const prologue = isOffCard ? undefined : surface.cudaPrologue.steps;
    const isBold = state.slices % BOLD_EVERY === BOLD_EVERY - 1 && state.stalls === 0;
    const bare: Slice = {
      ...brief,
      ...(isOffCard ? objectsOffCard(surface, objects) : objects),
      ...extent,
      seed: random.next(),
      from: 0,
      count:
        state.entry.owner !== undefined && receivers.length === 0
          ? Math.min(extent.count, PROGRAMS_WITHOUT_RECEIVER * (1 + state.slices))
          : extent.count,
      ...(extent.milliseconds === undefined && { slowMs: 2 ** 30 }),
      collect: state.slices > 0 && surface.objects.typeCount > 0 && random.chance(COLLECTING_SHARE),
      headStart:
        isThorough || state.slices % THOROUGH_EVERY === 0
          ? 0
          : Math.min(MOST_HEAD_START, state.programs >> 1),
      ...(prologue && { prologue }),
      fixed: [],
      ...(isBold && { avoid: [] }),
      guards: {
        bytes: checks.some(({ guard }) => guard === 'bytes'),
        heap: checks.some(({ guard }) => guard === 'heap'),
        // A guard that stops every call would hide all that comes after it.
        always: !isHurried && state.programs < GUARDED_PROGRAMS && (state.accepted > 0 || !state.isBlocked),
      },
    };
    const proposed = this.strategies.propose(candidate, bare, card);
    const fixed = proposed.filter(({ steps }) => !isOffCard || staysOffCard(surface, steps));
    state.queued.push(...proposed.filter((program) => !fixed.includes(program)));
    const names = entryNamesOf({ ...bare, fixed });
    // New programs would only find again what the waiting owners reach.
    const isReplay =
      mayReplay && state.hasOwnersQueued && fixed.some((one) => state.stored.unreplayed.has(one));
    return {
      slice: {
        ...bare,
        ...(bare.milliseconds && { milliseconds: bare.milliseconds + MS_PER_FIXED * fixed.length }),
        fixed,
        count: fixed.length + (isReplay ? 0 : bare.count),
        overloads: overloadsOf(surface, names),
      },
      names,
    };
  }

  /** For a lane. Once calls are accepted, a refused one is worth changing only for its document. */
  templatesOf(candidate: Candidate): Brief {
    const { surface, state } = candidate;
    const brief = this.briefOf(candidate, this.cardCrashes.hasSharedFault ? 'plain' : undefined, (seeds) => {
      const fit = seeds.filter(canBeTemplate);
      const hasAccepted = fit.some(({ accepted }) => accepted);
      const worthy = fit.filter(({ accepted, call }) => accepted || !hasAccepted || hasDocument(call));
      const isParser = worthy.some(({ call }) => hasDocument(call));
      const chosen = latestAndSome(worthy, isParser ? MOST.seeds : MOST.templates, this.random);
      return chosen.map((seed) => ({ ...seed, weight: seed.weight / expenseOf(seed) ** 2 }));
    });
    const names = brief.seeds.flatMap(({ steps }) =>
      steps.flatMap((step) => (step.op === 'call' ? step.entry : [])),
    );
    const { dictionary, seeds } = brief;
    const calls = seeds.map(({ call }) => call);
    // Many lanes go into one job, and data is most of what each weighs.
    const hasData = holdsKind(calls, 'bytes', 'string', 'path');
    const data = this.random.some(dictionary.data, hasData ? MOST.dataOfLane : 0);
    const documents = calls.some(hasDocument) ? dictionary.documents : dictionary.documents && [];
    return {
      ...brief,
      dictionary: { ...dictionary, data, documents },
      overloads: overloadsOf(surface, [state.entry.name, ...names]),
    };
  }

  private briefOf({ surface, state }: Candidate, card: Card, choose: (seeds: Seed[]) => Seed[]): Brief {
    const { entry, signature, seeds: store } = state;
    const { techniques, probe } = this.executorConfig;
    const learns = !probe || techniques.includes('signatures');
    const params = !learns ? [] : card === 'plain' ? plainParams(signature.params) : signature.params;
    const isWellTyped = ({ call }: Seed) =>
      placesOf(call.args).every(({ path, value }) => fits(value, slotAt(params, path)));
    const seeds = choose(
      store
        .weighted(isWellTyped, this.random)
        .filter((seed) => card !== 'plain' || isPlain(seed, params))
        .filter((seed) => card !== 'off' || staysOffCard(surface, seed.steps)),
    ).filter((seed) => !surface.takesForeignHandle(programOf(seed)));
    return {
      focus: {
        entry,
        params,
        arity: learns ? signature.arity : undefined,
        givesPromise: state.givesPromise,
        callsBack: state.callsBack,
        receivers: surface.receiversOf(state),
      },
      seeds: learns ? seeds : seeds.map((seed) => ({ ...seed, advice: undefined, frontier: undefined })),
      recipes: {},
      moves: [],
      dictionary: this.dictionary(surface, state),
      avoid: [
        ...state.triggers.list(),
        ...surface.slowHelpers.list(),
        ...(card === 'plain' ? NOT_PLAIN : []),
      ],
      slowMs: state.slowMs,
      overloads: {},
      known: [...store.known],
      saturated: store.known.size >= MOST.known,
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
    const documents = this.strategies.documents(state, random);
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
