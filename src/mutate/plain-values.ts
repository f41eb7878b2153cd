// The value of a type that an entry is least likely to refuse, or to take long over.
import type { NamedSlot, Shape, Slot } from '../program/shape.js';
import { numberValue, stringValue, UNDEFINED, type Value } from '../program/value.js';
import { hasWord } from '../support/name-words.js';
import { refTo, type Draft } from './draft.js';
import { drawHandle } from './values.js';

/** The easiest first. A string comes late, since it often has to mean something. */
const EASE: Shape['type'][] = [
  'literal',
  'number',
  'boolean',
  'bigint',
  'function',
  'object',
  'array',
  'handle',
  'bytes',
  'string',
  'date',
  'null',
  'undefined',
];
const MOST_FILLED = 6;

const namesPath = hasWord(/path|file(name)?|dir(ectory)?|location/);
const namesCompletion = hasWord(/callback|cb|done/);

export interface Spot {
  draft: Draft;
  /** For every number. */
  number: number;
  depth: number;
}

export function plainShapeOf({ shapes }: Slot, { types }: Draft): Shape | undefined {
  const rank = (shape: Shape) =>
    shape.type === 'handle' && !types.includes(shape.name ?? '')
      ? EASE.indexOf('date')
      : EASE.indexOf(shape.type);
  return shapes.toSorted((one, other) => rank(one) - rank(other))[0];
}

export function plainValue(spot: Spot, slot: Slot): Value {
  const shape = plainShapeOf(slot, spot.draft);
  return shape ? plainOfShape(spot, shape, slot) : numberValue(spot.number);
}

/** A part that must be there and has only optional numbers, such as a point or a colour, is seldom valid when empty. */
function neededFields(fields: NamedSlot[], isRequiredPart: boolean): NamedSlot[] {
  const required = fields.filter(({ optional }) => !optional);
  if (required.length > 0 || !isRequiredPart || fields.length > MOST_FILLED) return required;
  return fields.filter(({ shapes }) => shapes.some(({ type }) => type === 'number'));
}

export function plainOfShape(spot: Spot, shape: Shape, { name = '', optional }: Slot): Value {
  const { draft, number, depth } = spot;
  const inner = { ...spot, depth: depth + 1 };
  switch (shape.type) {
    case 'literal':
      return shape.value;
    case 'number':
      return numberValue(number);
    case 'bigint':
      return { kind: 'bigint', value: String(number) };
    case 'boolean':
      return { kind: 'boolean', value: true };
    case 'string':
      if (shape.examples) return { kind: 'string', value: spot.draft.random.pick(shape.examples) };
      return namesPath(name) ? { kind: 'path', name: 'data' } : stringValue('a');
    case 'bytes':
      return { kind: 'bytes', view: shape.view ?? 'Buffer', length: shape.sizes?.[0] ?? 32, fill: '01' };
    case 'function':
      return depth === 0 && namesCompletion(name) ? { kind: 'done' } : { kind: 'callback' };
    case 'date':
      return { kind: 'oddity', name: 'date' };
    case 'null':
      return { kind: 'null' };
    case 'undefined':
      return UNDEFINED;
    case 'handle': {
      const handle = shape.name === undefined ? undefined : draft.obtain(shape.name, 0);
      return handle ? refTo(handle) : drawHandle(draft);
    }
    case 'array':
      return { kind: 'array', items: [plainValue(inner, shape.element)] };
    case 'object': {
      const fields = neededFields(shape.fields, depth > 0 && !optional);
      return {
        kind: 'object',
        fields: fields.map((field) => ({ key: field.name, value: plainValue(inner, field) })),
      };
    }
  }
}
