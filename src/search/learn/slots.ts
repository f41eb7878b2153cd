// What is known of each place among an entry's arguments, kept as a tree that evidence adds to.
import { familyOfShape, type Family } from '../../program/family.js';
import { ELEMENT, type Path } from '../../program/places.js';
import type { NamedSlot, Shape, Slot } from '../../program/shape.js';

const MOST = { params: 16, fields: 64, depth: 5, shapes: 64, sizes: 6 };

const sameShape = (one: Shape, other: Shape) =>
  one.type === other.type &&
  (one.type !== 'literal' || JSON.stringify(one) === JSON.stringify(other)) &&
  (one.type !== 'handle' ||
    one.name === undefined ||
    (other as typeof one).name === undefined ||
    one.name === (other as typeof one).name) &&
  (one.type !== 'bytes' ||
    !one.view ||
    !(other as typeof one).view ||
    one.view === (other as typeof one).view);

const copySlot = <Some extends Slot>(slot: Some): Some => ({ ...slot, shapes: slot.shapes.map(copyOf) });

/** `structuredClone` is far slower, and large declared types are copied for each slice. */
function copyOf(shape: Shape): Shape {
  if (shape.type === 'object') return { ...shape, fields: shape.fields.map(copySlot) };
  return shape.type === 'array' ? { ...shape, element: copySlot(shape.element) } : { ...shape };
}

/** Joins `shape` to the one of its type that the slot has, or adds it. */
export function addShape(slot: Slot, shape: Shape): Shape {
  const known = slot.shapes.find((other) => sameShape(other, shape));
  if (!known) {
    const copy = copyOf(shape);
    if (slot.shapes.length < MOST.shapes) slot.shapes.push(copy);
    return copy;
  }
  if (known.type === 'number' && shape.type === 'number') known.format ??= shape.format;
  if (known.type === 'handle' && shape.type === 'handle') known.name ??= shape.name;
  if (known.type === 'array' && shape.type === 'array') mergeSlot(known.element, shape.element);
  if (known.type === 'object' && shape.type === 'object')
    for (const field of shape.fields) mergeSlot(fieldOf(known.fields, field.name, field.optional), field);
  if (known.type === 'bytes' && shape.type === 'bytes') {
    known.view ??= shape.view;
    if (shape.sizes)
      known.sizes = [...new Set([...(known.sizes ?? []), ...shape.sizes])].slice(0, MOST.sizes);
  }
  return known;
}

export function mergeSlot(slot: Slot, other: Slot): void {
  slot.name ??= other.name;
  for (const shape of other.shapes) addShape(slot, shape);
}

function fieldOf(fields: NamedSlot[], name: string, optional: boolean | undefined): NamedSlot {
  const known = fields.find((field) => field.name === name);
  const field = known ?? { name, optional, shapes: [] };
  if (!known && fields.length < MOST.fields) fields.push(field);
  return field;
}

/** Makes the slots on the way. Beyond the limits it gives one that belongs to no tree. */
export function openSlot(params: Slot[], [position, ...keys]: Path): Slot {
  if (position >= MOST.params || keys.length > MOST.depth) return { shapes: [] };
  while (params.length <= position) params.push({ shapes: [] });
  return keys.reduce((slot: Slot, key) => {
    if (key === ELEMENT)
      return (addShape(slot, { type: 'array', element: { shapes: [] } }) as Shape & { type: 'array' })
        .element;
    return fieldOf(
      (addShape(slot, { type: 'object', fields: [] }) as Shape & { type: 'object' }).fields,
      key,
      true,
    );
  }, params[position]!);
}

export const familiesOf = (slot: Slot): Set<Family> => new Set(slot.shapes.map(familyOfShape));

export function mergeParams(...lists: Slot[][]): Slot[] {
  const merged: Slot[] = [];
  for (const list of lists) {
    list.forEach((slot, position) => {
      const into = openSlot(merged, [position]);
      mergeSlot(into, slot);
      into.optional ||= slot.optional;
    });
  }
  return merged;
}
