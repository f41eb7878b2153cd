// Draws a value for a place, from what is known of it.
import type { Family } from '../program/family.js';
import { shapeOf } from '../program/family.js';
import { ODDITY_NAMES } from '../program/oddities.js';
import type { NamedSlot, Shape, Slot } from '../program/shape.js';
import { numberValue, UNDEFINED, type Field, type Value } from '../program/value.js';
import { BIGINTS } from './constants.js';
import { drawBytes, drawString } from './data.js';
import { refTo, type Draft } from './draft.js';
import { drawNumber } from './numbers.js';

export const UNKNOWN: Slot = { shapes: [] };
const DEEPEST = 4;

const times = (counts: Partial<Record<Family, number>>) =>
  Object.entries(counts).flatMap(([family, count]) => Array<Family>(count).fill(family as Family));

/** What arguments tend to be, and what they tend not to be. */
const LIKELY = times({
  number: 7,
  string: 5,
  bytes: 5,
  handle: 5,
  object: 4,
  function: 3,
  array: 2,
  boolean: 2,
  bigint: 1,
  undefined: 1,
  null: 1,
});
const UNLIKELY = times({
  odd: 6,
  undefined: 3,
  null: 3,
  number: 2,
  string: 2,
  bytes: 2,
  object: 2,
  handle: 2,
  array: 1,
  function: 1,
  boolean: 1,
  bigint: 1,
});

const RESULTS = times({
  number: 3,
  string: 3,
  bytes: 2,
  boolean: 2,
  null: 2,
  bigint: 1,
  array: 1,
  object: 1,
});

type Callback = Value & { kind: 'callback' };

const NAMES: [RegExp, Family][] = [
  [/^(cb|fn|done)$|callback|listener|handler/i, 'function'],
  [/^opts?$|options|config|settings/i, 'object'],
  [/^[xyzwhn]\d?$|width|height|size|length|count|index|offset|rounds|rate|channels|radius|angle/i, 'number'],
  [/buf|bytes|data|key|msg/i, 'bytes'],
  [/path|file|dir|location|name|text|str|type|format|encoding/i, 'string'],
];

export function drawFamily(draft: Draft, family: Family, depth: number, name?: string): Value {
  return family === 'odd' ? drawOdd(draft, depth) : drawShape(draft, shapeOf(family), depth, name);
}

/** Meant to be accepted. */
export function drawValue(draft: Draft, { shapes, name }: Slot, depth = 0): Value {
  const { random } = draft;
  if (shapes.length > 0) return drawShape(draft, random.pick(shapes), depth, name);
  const named =
    name !== undefined && random.chance(0.6) ? NAMES.find(([pattern]) => pattern.test(name)) : undefined;
  return drawFamily(draft, named?.[1] ?? random.pick(LIKELY), depth, name);
}

/** Most likely of the wrong type. */
export const drawWrong = (draft: Draft, depth = 0): Value =>
  drawFamily(draft, draft.random.pick(UNLIKELY), depth);

function drawOdd(draft: Draft, depth: number): Value {
  const { random } = draft;
  const { pool, exports } = draft.brief.dictionary;
  const roll = random.below(10);
  if (roll === 0 && pool.anything.length > 0) return random.pick(pool.anything);
  if (roll === 1)
    return { kind: 'proxy', target: drawFamily(draft, random.chance(0.5) ? 'array' : 'bytes', depth + 1) };
  if (roll === 2) return { kind: 'callback', result: 'throw' };
  if (roll === 3 && exports.length > 0) {
    const exported = random.pick(exports);
    return exported.kind === 'export' && exported.path.at(-1) === 'prototype'
      ? { kind: 'forged', prototype: exported }
      : exported;
  }
  return { kind: 'oddity', name: random.pick(ODDITY_NAMES) };
}

export function drawHandle(draft: Draft, name?: string): Value {
  const { random, types, handles } = draft;
  const { exports } = draft.brief.dictionary;
  const isKnown = name !== undefined && types.includes(name) && random.chance(0.9);
  if (!isKnown && handles.length > 0 && random.chance(0.3)) return refTo(random.pick(handles));
  const handle =
    types.length > 0 && (isKnown || random.chance(0.9))
      ? draft.obtain(isKnown ? name : random.pick(types), 0.6)
      : undefined;
  return handle
    ? refTo(handle)
    : exports.length > 0 && random.chance(0.5)
      ? random.pick(exports)
      : { kind: 'object', fields: [] };
}

/** A device pointer, a stream or an id may come as a plain number. */
function drawNumericHandle(draft: Draft, family: 'number' | 'bigint'): Value | undefined {
  const types = draft.numericTypes.filter((type) => type.startsWith(family));
  if (types.length === 0) return undefined;
  const type = draft.random.pick(types);
  const isDoubtful = type.startsWith(`${family} from `);
  const handle = draft.random.chance(isDoubtful ? 0.1 : family === 'bigint' ? 0.8 : 0.35)
    ? draft.obtain(type, 0.6)
    : undefined;
  return handle && refTo(handle);
}

function drawObject(draft: Draft, slots: NamedSlot[], depth: number): Value {
  const { random } = draft;
  const fields: Field[] = [];
  // Of many options a few at a time, since any one that is wrong spoils the call.
  const share = random.chance(0.35)
    ? 0
    : slots.length <= 6 && random.chance(0.6)
      ? 1
      : 2 / (slots.length + 1);
  const outer = draft.neighbours;
  for (const slot of depth < DEEPEST ? slots : []) {
    if (slot.optional && !random.chance(share)) continue;
    const value = drawValue(draft, slot, depth + 1);
    fields.push({ key: slot.name, value });
    draft.neighbours = [...draft.neighbours, value];
  }
  draft.neighbours = outer;
  const { words } = draft.brief.dictionary;
  if (slots.length === 0 && depth < 2 && words.length > 0 && random.chance(0.3))
    fields.push({ key: random.pick(words), value: drawValue(draft, UNKNOWN, depth + 1) });
  // A proxy tells which keys are wanted, where no trace does.
  const object: Value = { kind: 'object', fields };
  return draft.rarely(slots.length === 0 ? 40 : 15) ? { kind: 'proxy', target: object } : object;
}

function drawArray(draft: Draft, element: Slot, depth: number): Value {
  const { random } = draft;
  const length =
    depth >= DEEPEST ? 0 : depth === 0 && random.chance(0.05) ? random.below(40) : random.below(5);
  const family = element.shapes.length === 0 ? random.pick(LIKELY) : undefined;
  const draw = () => (family ? drawFamily(draft, family, depth + 1) : drawValue(draft, element, depth + 1));
  return { kind: 'array', items: Array.from({ length }, draw) };
}

function drawFunction(draft: Draft, depth: number): Value {
  const { random } = draft;
  if (depth === 0 && random.chance(draft.brief.focus.callsBack ? 0.8 : 0)) return { kind: 'done' };
  if (depth === 0 && draft.rarely(30)) return { kind: 'done' };
  const plain: Callback = random.chance(0.8)
    ? { kind: 'callback' }
    : { kind: 'callback', arity: 1 + random.below(3) };
  if (random.chance(0.08)) plain.generator = true;
  return random.chance(5 / 8) ? plain : withOtherResult(draft, plain, depth);
}

export function withOtherResult(draft: Draft, callback: Callback, depth: number): Value {
  if (depth >= DEEPEST) return callback;
  const { random } = draft;
  // A generator mostly gives rows.
  const family = callback.generator && random.chance(0.5) ? 'array' : random.pick(RESULTS);
  return { ...callback, result: random.chance(0.25) ? 'throw' : drawFamily(draft, family, depth + 1) };
}

export function drawShape(draft: Draft, shape: Shape, depth: number, name?: string): Value {
  const { random } = draft;
  const numeric =
    (shape.type === 'number' || shape.type === 'bigint') && draft.numericTypes.length > 0
      ? drawNumericHandle(draft, shape.type)
      : undefined;
  if (numeric) return numeric;
  const id =
    shape.type === 'string' &&
    draft.textTypes.length > 0 &&
    random.chance(0.1) &&
    draft.obtain(random.pick(draft.textTypes), 0.6);
  if (id) return refTo(id);
  switch (shape.type) {
    case 'number':
      return numberValue(drawNumber(draft, name));
    case 'bytes':
      return drawBytes(draft, shape.view, shape.sizes);
    case 'string':
      if (shape.examples && draft.random.chance(0.5))
        return { kind: 'string', value: draft.random.pick(shape.examples) };
      return drawString(draft, name);
    case 'literal':
      return shape.value;
    case 'boolean':
      return { kind: 'boolean', value: random.chance(0.5) };
    case 'undefined':
      return UNDEFINED;
    case 'null':
      return { kind: 'null' };
    case 'date':
      return { kind: 'oddity', name: random.chance(0.8) ? 'date' : 'invalidDate' };
    case 'bigint': {
      const { bigints } = draft.brief.dictionary.pool;
      const roll = random.below(4);
      const value =
        roll < 2
          ? random.pick(roll === 0 && bigints.length > 0 ? bigints : BIGINTS)
          : String(random.below(roll === 2 ? 4 : 300));
      return { kind: 'bigint', value };
    }
    case 'handle':
      return drawHandle(draft, shape.name);
    case 'function':
      return drawFunction(draft, depth);
    case 'array':
      return drawArray(draft, shape.element, depth);
    case 'object':
      return drawObject(draft, shape.fields, depth);
  }
}
