// Makes and changes lists of arguments.
import { FAMILIES, familyOf, familyOfShape } from '../program/family.js';
import { changePlace, ELEMENT, placesOf, type Path } from '../program/places.js';
import type { Shape, Slot } from '../program/shape.js';
import { numberValue, stringValue, type Value } from '../program/value.js';
import { drawBytes, retuneBytes, retuneText } from './data.js';
import type { Draft } from './draft.js';
import { retuneNumber } from './numbers.js';
import { namesOption, type Advice, type Seed } from './slice.js';
import {
  drawFamily,
  drawHandle,
  drawShape,
  drawValue,
  drawWrong,
  UNKNOWN,
  withOtherResult,
} from './values.js';

const shapeIn = <Type extends Shape['type']>(slot: Slot, type: Type) =>
  slot.shapes.find((shape) => shape.type === type) as (Shape & { type: Type }) | undefined;

export function partSlot(slot: Slot, key: string): Slot {
  if (key === ELEMENT) return shapeIn(slot, 'array')?.element ?? UNKNOWN;
  return shapeIn(slot, 'object')?.fields.find(({ name }) => name === key) ?? { name: key, shapes: [] };
}

export const slotAt = (params: Slot[], [position, ...keys]: Path): Slot =>
  keys.reduce(partSlot, params[position] ?? UNKNOWN);

export function fits(value: Value, { shapes, optional }: Slot): boolean {
  const family = familyOf(value);
  return (
    shapes.length === 0 ||
    (optional === true && family === 'undefined') ||
    shapes.some((shape) => familyOfShape(shape) === family)
  );
}

export function drawArguments(draft: Draft): Value[] {
  const { random } = draft;
  const { params, arity } = draft.brief.focus;
  let count = arity ?? params.length + (random.chance(0.5) ? 0 : random.below(params.length > 0 ? 3 : 5));
  while (count > 0 && params[count - 1]?.optional && random.chance(0.5)) count--;
  if (random.chance(0.1)) count = random.below(count + 2);
  const args: Value[] = (draft.neighbours = []);
  for (let position = 0; position < count; position++)
    args.push(drawValue(draft, params[position] ?? UNKNOWN));
  return args;
}

/** Another value of the same type; of an object or array, one part is changed. With `wrong`, that part is ill-typed. */
export function retune(draft: Draft, old: Value, slot: Slot, wrong: boolean, depth = 0): Value {
  const { random } = draft;
  if (old.kind === 'proxy' && old.target.kind === 'object')
    return retune(draft, old.target, slot, wrong, depth);
  if (old.kind === 'object' && random.chance(0.85)) return retuneObject(draft, old, slot, wrong, depth);
  if (old.kind === 'array' && old.items.length > 0 && random.chance(0.7)) {
    const at = random.below(old.items.length);
    const item = retune(draft, old.items[at]!, partSlot(slot, ELEMENT), wrong, depth + 1);
    return {
      kind: 'array',
      items: random.chance(0.8) || old.items.length > 40 ? old.items.with(at, item) : [...old.items, item],
    };
  }
  if (wrong) return drawWrong(draft, depth);
  if (slot.shapes.length > 1 && random.chance(0.3)) return drawValue(draft, slot, depth);
  switch (old.kind) {
    case 'number':
      return numberValue(retuneNumber(draft, Number(old.value), slot.name));
    case 'bytes':
      return retuneBytes(draft, old, shapeIn(slot, 'bytes')?.view, shapeIn(slot, 'bytes')?.sizes);
    case 'string':
    case 'path':
      return retuneText(draft, old, slot.name);
    case 'ref':
      return drawHandle(draft, random.chance(0.6) ? draft.handleOf(old)?.type : undefined);
    case 'array':
    case 'object':
    case 'boolean':
    case 'bigint': {
      const shape = shapeIn(slot, old.kind);
      return shape ? drawShape(draft, shape, depth) : drawFamily(draft, old.kind, depth);
    }
    case 'callback':
      return random.chance(0.5) ? withOtherResult(draft, old, depth) : drawValue(draft, slot, depth);
    case 'done':
      return random.chance(0.7) ? old : drawFamily(draft, 'function', depth);
    default:
      return drawValue(draft, slot, depth);
  }
}

function retuneObject(
  draft: Draft,
  old: Value & { kind: 'object' },
  slot: Slot,
  wrong: boolean,
  depth: number,
): Value {
  const { random } = draft;
  const { fields } = old;
  const absent =
    shapeIn(slot, 'object')?.fields.filter(({ name }) => !fields.some(({ key }) => key === name)) ?? [];
  if (absent.length > 0 && depth < 4 && (fields.length === 0 || random.chance(0.35))) {
    const added = random.pick(absent);
    const value = wrong ? drawWrong(draft, depth + 1) : drawValue(draft, added, depth + 1);
    return { kind: 'object', fields: [...fields, { key: added.name, value }] };
  }
  if (fields.length === 0) return wrong ? drawWrong(draft, depth) : drawFamily(draft, 'object', depth);
  const at = random.below(fields.length);
  const { key, value } = fields[at]!;
  if (random.chance(0.08)) return { kind: 'object', fields: fields.toSpliced(at, 1) };
  if (wrong && random.chance(0.15))
    return { kind: 'object', fields: fields.with(at, { key, value, getter: 'throw' }) };
  return {
    kind: 'object',
    fields: fields.with(at, { key, value: retune(draft, value, partSlot(slot, key), wrong, depth + 1) }),
  };
}

export function changeOne(draft: Draft, args: Value[], params: Slot[], wrong: boolean): Value[] {
  const { random } = draft;
  draft.neighbours = args;
  const changed = args.slice();
  const at = random.below(args.length);
  const old = args[at];
  if (old) changed[at] = retune(draft, old, params[at] ?? UNKNOWN, wrong);
  else changed.push(wrong ? drawWrong(draft) : drawValue(draft, params[0] ?? UNKNOWN));
  return changed;
}

export function changeCount(draft: Draft, args: Value[], params: Slot[]): Value[] {
  const { random } = draft;
  if (args.length > 0 && (args.length > params.length || random.chance(0.4)))
    return args.slice(0, random.below(args.length));
  return [...args, drawValue(draft, params[args.length] ?? UNKNOWN)];
}

function advised(
  draft: Draft,
  { families, numbers, words, generator, elements }: Advice,
  old: Value,
  slot: Slot,
  depth: number,
): Value {
  const { random } = draft;
  const family = families.length > 0 && random.chance(0.8) ? random.pick(families) : familyOf(old);
  const number = numbers.length > 0 && random.chance(0.8) ? random.pick(numbers) : undefined;
  const size =
    number !== undefined && Number.isInteger(number) && number >= 0 && number <= 65536 ? number : undefined;
  if (generator && family === 'function')
    return withOtherResult(draft, { kind: 'callback', generator }, depth);
  if (elements && family === 'array' && size === undefined)
    return {
      kind: 'array',
      items: Array.from({ length: 1 + random.below(2) }, () => drawFamily(draft, elements, depth + 1)),
    };
  if (size !== undefined && family === 'bytes')
    return drawBytes(draft, old.kind === 'bytes' ? old.view : undefined, [size]);
  if (size !== undefined && size < 64 && family === 'array')
    return {
      kind: 'array',
      items: Array<Value>(size).fill((old.kind === 'array' && old.items[0]) || numberValue(1)),
    };
  if (number !== undefined && family === 'number')
    return numberValue(number + (random.chance(0.6) ? 0 : random.below(3) - 1));
  if (family === 'string' && size !== undefined && random.chance(0.3))
    return { kind: 'string', value: 'a', repeat: size };
  if (family === 'string' && words.length > 0 && random.chance(0.7)) return stringValue(random.pick(words));
  if (family === 'object' && words.length > 0 && depth < 3 && random.chance(0.5)) {
    const key = random.pick(words);
    return changePlace([old], [0, key], () => drawValue(draft, partSlot(slot, key), depth + 1))[0]!;
  }
  if (family === familyOf(old))
    return random.chance(0.5) ? retune(draft, old, slot, false, depth) : drawValue(draft, slot, depth);
  const shape = slot.shapes.find((known) => familyOfShape(known) === family);
  return shape ? drawShape(draft, shape, depth) : drawFamily(draft, family, depth);
}

/** Changes what most likely made the addon refuse. */
export function repair(draft: Draft, { call: { args }, advice, frontier }: Seed): Value[] {
  const { random } = draft;
  const { params, arity = 0 } = draft.brief.focus;
  draft.neighbours = args;
  const wanted = advice?.numbers.find((count) => count > args.length && count <= 12) ?? 0;
  if (args.length < Math.max(arity, wanted) && random.chance(0.25)) {
    const count = random.chance(0.5) && wanted > 0 ? wanted : Math.max(arity, args.length + 1);
    return Array.from({ length: count }, (_, at) => args[at] ?? drawValue(draft, params[at] ?? UNKNOWN));
  }
  const places = placesOf(args);
  const misfits = places.filter(({ path, value }) => !fits(value, slotAt(params, path)));
  let path: Path =
    places.length > 0 && random.chance(0.8) ? random.pick(places).path : [Math.min(args.length, 15)];
  const named = places.filter(
    (place) => advice?.words.includes(String(place.path.at(-1))) && place.path.length > 1,
  );
  const holders = namesOption(advice) ? places.filter(({ value }) => value.kind === 'object') : [];
  if (named.length > 0 && random.chance(0.6)) path = random.pick(named).path;
  else if (holders.length > 0 && random.chance(0.5)) path = random.pick(holders).path;
  // Sizes are mostly checked once all arguments have been read.
  else if (frontier && random.chance(advice?.numbers.length ? 0.2 : 0.6)) path = frontier;
  else if (advice?.position !== undefined && random.chance(0.7)) path = [advice.position];
  else if (misfits.length > 0 && random.chance(0.6)) path = random.pick(misfits).path;
  const slot = slotAt(params, path);
  const depth = path.length - 1;
  return changePlace(args, path, (old) => {
    if (advice && random.chance(0.6)) return advised(draft, advice, old, slot, depth);
    // A check by `typeof` does not tell what it wants, and may want a rare type.
    if (slot.shapes.length === 0 && random.chance(0.3))
      return drawFamily(draft, random.pick(FAMILIES), depth);
    return drawValue(draft, random.chance(0.75) ? slot : UNKNOWN, depth);
  });
}
