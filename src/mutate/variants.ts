// The ways to call an entry that its signatures describe: each overload, each member of a union and each option.
import type { Entry } from '../program/entry.js';
import { changePlace, ELEMENT } from '../program/places.js';
import type { Shape, Signature, Slot } from '../program/shape.js';
import { UNDEFINED, type Value } from '../program/value.js';
import type { Draft } from './draft.js';
import { plainOfShape, plainValue, type Spot } from './plain-values.js';

const MOST_VARIANTS = 256;
const DEEPEST = 3;
/** Members get less than makers, so that a position or a size lies within what was made. */
const PLAIN_NUMBER = { maker: 8, member: 2 };

/** One shape for a place, and perhaps one for a part of it. */
interface Choice {
  slot: Slot;
  shape: Shape;
  part?: { key: string; choice: Choice };
}

/** A signature's plainest arguments, apart from one choice. */
export interface Variant {
  params: Slot[];
  changed?: { position: number; choice: Choice };
}

const BOOLEANS = [true, false].map((value): Shape => ({
  type: 'literal',
  value: { kind: 'boolean', value },
}));

function partsOf(shape: Shape): [string, Slot][] {
  if (shape.type === 'array') return [[ELEMENT, shape.element]];
  return shape.type === 'object' ? shape.fields.map((field) => [field.name, field]) : [];
}

function choicesOf(slot: Slot, depth: number): Choice[] {
  const shapes = slot.shapes.flatMap((shape) => (shape.type === 'boolean' ? BOOLEANS : shape));
  // The only shape of a required place is part of the plainest arguments.
  const isChoice = slot.optional === true || shapes.length > 1;
  return shapes.flatMap((shape) => [
    ...(isChoice ? [{ slot, shape }] : []),
    ...(depth < DEEPEST ? partsOf(shape) : []).flatMap(([key, part]) =>
      choicesOf(part, depth + 1).map((choice) => ({ slot, shape, part: { key, choice } })),
    ),
  ]);
}

/** Objects and literals are the hardest to meet by chance, so they go first. */
function rankOf({ shape, part }: Choice): number {
  if (part) return 1 + rankOf(part.choice);
  return shape.type === 'object' ? 0 : shape.type === 'literal' && shape.value.kind !== 'boolean' ? 1 : 2;
}

export function variantsOf(signatures: Signature[]): Variant[] {
  const changed = signatures.flatMap(({ params }) =>
    params.flatMap((slot, position) =>
      choicesOf(slot, 0).map((choice) => ({ params, changed: { position, choice } })),
    ),
  );
  changed.sort((one, other) => rankOf(one.changed.choice) - rankOf(other.changed.choice));
  return [...signatures.map(({ params }) => ({ params })), ...changed].slice(0, MOST_VARIANTS);
}

function valueOf(spot: Spot, { slot, shape, part }: Choice): Value {
  const plain = plainOfShape(spot, shape, slot);
  if (!part) return plain;
  const inner = valueOf({ ...spot, depth: spot.depth + 1 }, part.choice);
  return changePlace([plain], [0, part.key], () => inner)[0]!;
}

export function argumentsOf(draft: Draft, { owner }: Entry, { params, changed }: Variant): Value[] {
  const spot = { draft, depth: 0, number: owner === undefined ? PLAIN_NUMBER.maker : PLAIN_NUMBER.member };
  const count =
    Math.max(
      params.findLastIndex(({ optional }) => !optional),
      changed?.position ?? -1,
    ) + 1;
  return params.slice(0, count).map((slot, position) => {
    if (position === changed?.position) return valueOf(spot, changed.choice);
    return slot.optional && slot.shapes.length === 0 ? UNDEFINED : plainValue(spot, slot);
  });
}
