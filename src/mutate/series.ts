// A series makes its receiver and handles once, and then calls the entry on them many times.
import type { Call, Program, Step, Watch } from '../program/program.js';
import { changePlace, placesOf } from '../program/places.js';
import { UNDEFINED, type Value } from '../program/value.js';
import { nextId, renumber, usedIds } from '../program/walk.js';
import { changeOne } from './arguments.js';
import { Burst } from './burst.js';
import { makeCall } from './calls.js';
import { refilled, textBytes } from './data.js';
import { changeDocument, hasDocument } from './documents.js';
import { Draft } from './draft.js';
import { Random } from './random.js';
import { hasDone } from './sequences.js';
import { strideOf, type Generated, type Seed, type Series } from './slice.js';

/** Past the point where anything dear is drawn. */
const LATE = 100_000;
/** How often another entry changes the objects first. Without arguments, nothing else can vary. */
const MOVE_SHARE = { withArguments: 0.1, without: 1 };
const HEAP_GUARDED_SHARE = 0.025;
const AS_BUFFER_SHARE = 0.6;
/** A longer program would take too long to shrink. */
const MOST_JOINED_MUTANTS = 256;

/** With a buffer for each text, where the entry has accepted one. Only bytes can be in another encoding. */
function withBuffers(call: Call, seeds: Seed[]): Call {
  const args = call.args.map((arg, position) => {
    if (arg.kind !== 'string' || arg.repeat !== undefined) return arg;
    const other = seeds.find(({ accepted, call }) => accepted && call.args[position]?.kind === 'bytes');
    return other ? textBytes(arg.value) : arg;
  });
  const changed = { ...call, args };
  return args.some((arg, position) => arg !== call.args[position]) && hasDocument(changed) ? changed : call;
}

/** A program, and the burst that follows it if it can have one. */
export type Leading = Generated & { burst?: Burst };

/** Whether its call has anything to vary: an argument, or an object that other entries can change. */
export const canLeadSeries = ({ accepted, call, handles }: Seed): boolean =>
  accepted && !call.self && (call.args.length > 0 || handles.length > 0);

/** A refused document is worth changing too: it was kept because it got further than others. */
export const canLeadDocuments = ({ call }: Seed): boolean => !call.self && hasDocument(call);

/** A guess, since the clock must not decide: each option is read at each call, and a callback may run many times. */
const expenseOf = ({ args }: Call): number =>
  placesOf(args).reduce(
    (sum, { value }) => sum + (value.kind === 'callback' || value.kind === 'proxy' ? 8 : 1),
    0,
  );

/** A change that keeps every type and size, or takes a value that was accepted in the same place. */
function changeGently({ random }: Draft, args: Value[], others: Call[]): Value[] {
  if (args.length === 0) return args;
  const { path, spot, value } = random.pick(placesOf(args));
  if (value.kind === 'bytes') return changePlace(args, spot, () => refilled(value, random));
  const other = others.length > 0 ? random.pick(others).args[path[0]] : undefined;
  return other && other.kind === args[path[0]]!.kind ? args.with(path[0], other) : args;
}

/** Each call gives one try at the program of that index, with the `draft`'s random numbers as they stand. */
export function seriesOf(draft: Draft, sort: Series): (index: number) => Leading {
  const { random, slice } = draft;
  const { length, boldness, ofDocuments } = sort;
  const stride = strideOf(slice);
  const { entry, params, givesPromise } = slice.focus;
  const leaders = slice.seeds
    .filter(ofDocuments ? canLeadDocuments : canLeadSeries)
    .map((seed) =>
      ofDocuments
        ? { ...seed, weight: seed.weight / (expenseOf(seed.call) + 2 * seed.steps.length) ** 2 }
        : seed,
    );
  const own = new Random();
  const portable = leaders.flatMap(({ call }) =>
    usedIds([{ ...call, holder: UNDEFINED }]).size > 0 ? [] : call,
  );
  const moves = ofDocuments ? [] : slice.moves.filter(({ closes, needs }) => closes < 1 && needs.length > 0);

  function begin(number: number) {
    own.restart(slice.seed, -2 - number);
    const seed = own.weighted(leaders) ?? leaders[0]!;
    const side = own.chance(0.25) ? 'before' : 'after';
    const watch: Watch = {
      bytes: slice.guards.bytes ? side : undefined,
      heap:
        slice.guards.heap && own.chance(slice.guards.always && !slice.series?.burst ? 1 : HEAP_GUARDED_SHARE)
          ? side
          : undefined,
    };
    const types = seed.handles.map(({ type }) => type);
    return {
      number,
      seed,
      watch: watch.bytes || watch.heap ? watch : undefined,
      others: length > 1 ? portable.filter(({ access }) => access === seed.call.access) : [],
      moves: moves.filter(({ needs }) => needs.every(({ type }) => types.includes(type))),
    };
  }

  let series = begin(0);

  function move(): void {
    const call = draft.adapt(random.pick(series.moves));
    if (!call) return;
    const changed = random.chance(boldness / 2) ? changeOne(draft, call.args, [], false) : call.args;
    const fits = call.args.length > 0 && hasDone(changed) === hasDone(call.args);
    draft.add({ ...call, args: fits ? changed : call.args, id: draft.nextId, caught: true });
  }

  function argumentsFor(start: Call): Value[] {
    if (start.args.length === 0) return start.args;
    if (ofDocuments) return changeDocument(draft, start, 1) ?? start.args;
    if (!random.chance(boldness)) return changeGently(draft, start.args, series.others);
    let args = changeDocument(draft, start) ?? changeOne(draft, start.args, params, false);
    while (random.chance(0.15)) args = changeOne(draft, args, params, false);
    return args;
  }

  return (index) => {
    const number = Math.floor(index / stride / length);
    if (number !== series.number) series = begin(number);
    const { seed, watch, others } = series;
    const { access, holder } = seed.call;
    draft.index = LATE;
    draft.restart(seed);
    const moveShare = MOVE_SHARE[seed.call.args.length > 0 ? 'withArguments' : 'without'];
    if (series.moves.length > 0 && random.chance(moveShare * Math.sqrt(boldness))) move();
    const chosen = others.length > 0 && random.chance(0.8) ? random.pick(others) : seed.call;
    const start = ofDocuments && random.chance(AS_BUFFER_SHARE) ? withBuffers(chosen, slice.seeds) : chosen;
    const shared = index % (stride * length) === 0 ? 0 : seed.steps.length;
    function withArguments(args: Value[]): Leading {
      const focus = makeCall(draft.nextId, entry, access, holder, undefined, args, givesPromise);
      const program = { steps: [...draft.steps, focus], watch };
      const repeated = ofDocuments && length === 1 ? 0 : seed.steps.length;
      const burst = stride > 1 ? Burst.of(slice, sort, program, repeated, index) : undefined;
      return { program, focus, shared, burst };
    }
    // A burst changes a document once, and a second change would most often spoil it.
    const unchanged = ofDocuments && stride > 1 ? withArguments(start.args) : undefined;
    return unchanged?.burst ? unchanged : withArguments(argumentsFor(start));
  };
}

/** What a series has done up to the program `index`, as one program. It has the latest mutants only on request. */
export function wholeSeries(
  programAt: (index: number) => Generated,
  series: Series,
  index: number,
  withMutants = false,
): Program {
  const { program, shared = 0 } = programAt(index);
  const steps: Step[] = program.steps.slice(0, shared);
  const own = nextId(steps);
  const stride = strideOf({ series });
  for (let at = index - (index % (stride * series.length)); at <= index; at++) {
    if (at % stride !== 0 && at < index - (withMutants ? MOST_JOINED_MUTANTS : 0)) continue;
    const shift = nextId(steps) - own;
    const part = programAt(at);
    if (part.focus)
      steps.push(...renumber(part.program.steps.slice(shared), (id) => (id < own ? id : id + shift)));
  }
  return { ...program, steps };
}
