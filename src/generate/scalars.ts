// For a function of numbers alone, making a program costs several times the call.
// Late in a slice most of its arguments therefore come from tables that were drawn once.
import { familyOfShape } from '../program/family.js';
import type { Call } from '../program/program.js';
import type { Slot } from '../program/shape.js';
import type { Value } from '../program/value.js';
import { mix } from '../support/hash.js';
import { retune } from './arguments.js';
import { makeCall } from './calls.js';
import { Draft } from './draft.js';
import type { Slice } from './slice.js';
import { drawWrong, UNKNOWN } from './values.js';

export const BURSTS_FROM = 2048;
/** The first program of so many is made in the ordinary way. */
export const BURST_PERIOD = 64;
const ROWS = 1024;
const WRONG_SHARE = 0.06;
const TRIES = 32;

export const isInBurst = (index: number): boolean => index >= BURSTS_FROM && index % BURST_PERIOD !== 0;

export const rowAt = (seed: number, position: number, index: number): number =>
  mix(seed + position, index) % ROWS;

export interface Scalars {
  /** The values of each position. */
  tables: Value[][];
  callAt(index: number): Call;
}

const SCALARS = new Set(['number', 'boolean', 'bigint']);

/** These cannot be changed by a call, so one serves many. */
const isPrimitive = (value: Value) =>
  SCALARS.has(value.kind) ||
  value.kind === 'undefined' ||
  value.kind === 'null' ||
  (value.kind === 'string' && value.repeat === undefined);

export const takesScalars = (params: Slot[]): boolean =>
  params.every(({ shapes }) =>
    shapes.every((shape) => shape.type === 'literal' || SCALARS.has(familyOfShape(shape))),
  );

/** The accepted calls that a burst can vary: none, unless the entry takes scalars alone and is not known to fail. */
function plainCalls({ focus, seeds, avoid, overloads }: Slice): Call[] {
  if (!takesScalars(focus.params) || focus.givesPromise || focus.callsBack) return [];
  if (avoid.length > 0 || Object.keys(overloads).length > 0) return [];
  return seeds
    .filter(({ accepted, steps, call }) => accepted && steps.length === 0 && call.access === 'call')
    .map(({ call }) => call)
    .filter(({ self, holder }) => !self && holder.kind === 'export')
    .filter(({ args }) => args.length === focus.params.length && args.every(({ kind }) => SCALARS.has(kind)));
}

export function scalarsOf(slice: Slice): Scalars | undefined {
  const calls = plainCalls(slice);
  const [first] = calls;
  if (!first?.args.length) return undefined;
  const { entry, params } = slice.focus;
  const draft = new Draft(slice);
  const { random } = draft;
  random.restart(slice.seed, -1);
  draft.index = BURSTS_FROM;
  const wrongRows = Math.ceil((ROWS * WRONG_SHARE) / params.length);

  function draw(position: number, wrong: boolean): Value {
    const { args } = random.pick(calls);
    const old = args[position]!;
    for (let tries = 0; tries < TRIES; tries++) {
      draft.restart();
      draft.neighbours = args;
      const value = wrong ? drawWrong(draft) : retune(draft, old, params[position] ?? UNKNOWN, false);
      if (isPrimitive(value) && !(wrong && value.kind === old.kind)) return value;
    }
    return old;
  }

  const tables = params.map((_, position) =>
    Array.from({ length: ROWS }, (_, row) => draw(position, row < wrongRows)),
  );
  const argsAt = (index: number) =>
    tables.map((table, position) => table[rowAt(slice.seed, position, index)]!);
  return {
    tables,
    callAt: (index) => makeCall(0, entry, 'call', first.holder, undefined, argsAt(index), false),
  };
}
