// The templates of a loop, and the calls of its turns. The child and the supervisor each keep them, and alike.
import { changePlace, placesOf, type Path } from '../program/places.js';
import type { Call, Step, Watch } from '../program/program.js';
import type { Value } from '../program/value.js';
import { adviceIn } from './advice.js';
import { repair, retune } from './arguments.js';
import { Burst, canBurst } from './burst.js';
import { makeCall } from './calls.js';
import { refilled, textBytes } from './data.js';
import { changeDocument, hasDocument } from './documents.js';
import { Draft } from './draft.js';
import { featuresOf } from './features.js';
import { EACH_STEP, type Loop, type Turn } from './loop.js';
import { isDeprecatedCall } from './overloads.js';
import { Random } from './random.js';
import type { Generated, Seed } from './slice.js';
import { applyFirst } from './trail.js';
import { UNKNOWN } from './values.js';

/** Past the point where anything dear is drawn. */
const LATE = 100_000;
const TRIES = 4;
const SCALARS: Value['kind'][] = ['number', 'string', 'boolean', 'bigint'];
/** Of the turns of a template that has a document. A refusal may be about another argument. */
const DOCUMENT_SHARE = { accepted: 0.8, refused: 0.2 };

/** A turn's leading step, and the burst that may follow it. */
export interface Leading extends Generated {
  focus: Call;
  burst: Burst | undefined;
  /** Its arguments are the template's own. */
  isUnchanged: boolean;
}

/** What a step has shown. */
export interface News {
  refusal?: string;
  newCode: boolean;
  frontier: Path | undefined;
}

interface Start {
  seed: Seed;
  boldness: number;
  ofDocuments: boolean;
  /** A burst will change it in place. */
  isBursting: boolean;
}

/** The first that gives arguments makes the leading step. */
const MUTATORS: Record<string, (draft: Draft, start: Start) => Value[] | undefined | false> = {
  // Only bytes can be other than valid text.
  'text as buffer'({ random, brief }, { seed: { call }, ofDocuments, isBursting }) {
    const at = ofDocuments && isBursting ? random.below(call.args.length) : -1;
    const text = call.args[at];
    if (text?.kind !== 'string' || text.repeat !== undefined || !random.chance(0.6)) return undefined;
    const takesBytes = brief.seeds.some((seed) => seed.accepted && seed.call.args[at]?.kind === 'bytes');
    return takesBytes && call.args.with(at, textBytes(text.value));
  },
  // A burst changes a document once, and a second change would most often spoil it.
  'left to the burst': ({ random }, { seed, ofDocuments, isBursting }) =>
    (ofDocuments ? isBursting : seed.accepted && isBursting && random.chance(0.5)) && seed.call.args,
  document: (draft, { seed, ofDocuments }) => ofDocuments && changeDocument(draft, seed.call, 1),
  'repair in loop': (draft, { seed, boldness }) =>
    !seed.accepted && draft.random.chance(boldness) && repair(draft, seed),
  'argument in loop'(draft, { seed: { call }, boldness }) {
    const { random, brief } = draft;
    let { args } = call;
    // Other objects and wrong types are for slices, whose crashes cost no one else's objects.
    const open = args.flatMap(({ kind }, at) => (kind === 'ref' || kind === 'done' ? [] : at));
    if (open.length === 0 || !random.chance(boldness)) return undefined;
    do {
      const at = random.pick(open);
      draft.neighbours = args;
      args = args.with(at, retune(draft, args[at]!, brief.focus.params[at] ?? UNKNOWN, false));
    } while (random.chance(0.15));
    return args;
  },
  // It keeps every type and size, or takes a value that was accepted in the same place.
  gentle({ random, brief }, { seed: { call } }) {
    const places = placesOf(call.args).filter(
      ({ path, value }) => value.kind === 'bytes' || (path.length === 1 && SCALARS.includes(value.kind)),
    );
    if (places.length === 0) return call.args;
    const { path, spot, value } = random.pick(places);
    if (value.kind === 'bytes') return changePlace(call.args, spot, () => refilled(value, random));
    const { accepted, call: other } = random.pick(brief.seeds);
    const taken = other.args[path[0]];
    return accepted && taken?.kind === value.kind ? call.args.with(path[0], taken) : call.args;
  },
};

export class Templates {
  /** For each lane. */
  private readonly all: Seed[][];
  private readonly drafts: Draft[];
  private readonly avoided: Set<string>[];
  private readonly constants: Map<string, number>;
  private readonly random = new Random();

  constructor(private readonly loop: Loop) {
    this.all = loop.lanes.map(({ seeds }) => [...seeds]);
    this.drafts = loop.lanes.map((lane) => new Draft(lane));
    this.avoided = loop.lanes.map(({ avoid }) => new Set(avoid));
    this.constants = new Map(loop.constants);
  }

  /** A step that has shown something new becomes a template at once. Undefined if it is not worth that. */
  learn(turn: Turn, { program, focus }: Generated, { refusal, newCode, frontier }: News): Seed | undefined {
    const own = this.all[turn.lane]!;
    if (!focus || (refusal !== undefined && !newCode && own.some(({ accepted }) => accepted)))
      return undefined;
    const names = this.loop.lanes[turn.lane]!.focus.params.map(({ name }) => name);
    const seed: Seed = {
      steps: program.steps.slice(0, -1),
      handles: this.templateOf(turn).handles,
      call: focus,
      accepted: refusal === undefined,
      weight: this.templateOf(turn).weight,
      ...(refusal !== undefined && { advice: adviceIn(refusal, names, this.constants), frontier }),
    };
    own.push(seed);
    return seed;
  }

  templateOf({ lane, template }: Turn): Seed {
    // A message that was lost leaves the supervisor without a template that the child had.
    return this.all[lane]![template] ?? this.all[lane]![0]!;
  }

  /** `maker` is the turn that made its objects. */
  leading(turn: Turn, maker: Turn): Leading {
    const { loop } = this;
    const lane = loop.lanes[turn.lane]!;
    const seed = this.templateOf(turn);
    const draft = this.drafts[turn.lane]!;
    const { steps } = this.templateOf(maker);
    const from = turn.objects === EACH_STEP ? 0 : steps.length;
    draft.random.restart(loop.seed, -1 - turn.draw);
    draft.index = LATE;
    draft.restart(seed);
    // The heap is checked after each call, which a burst leaves out.
    const mayBurst = (call: Call) =>
      loop.bursts && !maker.heap && !lane.closes && canBurst(from === 0 ? [...steps, call] : [call], lane);
    const ofDocuments =
      !!lane.dictionary.documents &&
      hasDocument(seed.call) &&
      draft.random.chance(DOCUMENT_SHARE[seed.accepted ? 'accepted' : 'refused']);
    const start = { seed, boldness: lane.boldness, ofDocuments, isBursting: mayBurst(seed.call) };

    let focus = seed.call;
    for (let tries = 0; tries < TRIES; tries++) {
      const args = applyFirst(MUTATORS, draft, start)!;
      if (args === seed.call.args) break;
      const { id, access, holder } = seed.call;
      const call = makeCall(id, lane.focus.entry, access, holder, undefined, args, lane.focus.givesPromise);
      if (this.isAvoided(turn.lane, steps, call)) continue;
      focus = call;
      break;
    }
    const isUnchanged = focus === seed.call;
    const program = { steps: [...steps, focus], watch: this.watchOf(maker) };
    const isBursting = isUnchanged ? start.isBursting : mayBurst(focus);
    const burst = isBursting
      ? Burst.of(lane, loop.seed, program, from, draft.random, ofDocuments)
      : undefined;
    return { program, focus, burst, isUnchanged };
  }

  onObjectsOf(maker: Turn, focus: Call): Generated {
    return {
      program: { steps: [...this.templateOf(maker).steps, focus], watch: this.watchOf(maker) },
      focus,
    };
  }

  private isAvoided(lane: number, steps: Step[], call: Call): boolean {
    const { overloads, focus } = this.loop.lanes[lane]!;
    const avoided = this.avoided[lane]!;
    return (
      isDeprecatedCall(call, overloads) ||
      (avoided.size > 0 &&
        featuresOf({ steps: [...steps, call] }, call, focus.params).some((feature) => avoided.has(feature)))
    );
  }

  /** Objects stay under the guards that they were made under. */
  private watchOf({ draw, heap: isGuarded }: Turn): Watch | undefined {
    const { random, loop } = this;
    random.restart(~loop.seed, draw);
    const side = random.chance(0.25) ? 'before' : 'after';
    const bytes = loop.guardsBytes ? side : undefined;
    const heap = isGuarded ? side : undefined;
    return bytes || heap ? { bytes, heap } : undefined;
  }
}
