// The places among a call's arguments that may be of the wrong type, and values of the right one for them.
import { familyOf, familyOfShape } from '../../program/family.js';
import type { Path } from '../../program/places.js';
import type { Shape, Slot } from '../../program/shape.js';
import {
  byteLength,
  numberValue,
  stringValue,
  UNDEFINED,
  VIEW_WIDTHS,
  type BytesValue,
  type Value,
  type View,
} from '../../program/value.js';
import { conforms } from './conformity.js';

const inView = (bytes: BytesValue, view: View): Value => ({
  kind: 'bytes',
  view,
  length: Math.ceil(byteLength(bytes) / VIEW_WIDTHS[view]),
  fill: bytes.fill,
});

export interface Suspect {
  path: Path;
  slot: Slot;
  /** Its type is only a guess, so that a refusal may mean that the guess is wrong. */
  isGuess?: boolean;
  /** A value of the right type that keeps the content of the wrong one. */
  repair?: Value;
}

/** The emptiest comes first, since that is what an addon most often makes of a wrong type. */
export function examplesOf(shape: Shape): Value[] {
  const first = ({ shapes: [one] }: Slot) => (one && examplesOf(one)[0]) ?? UNDEFINED;
  switch (shape.type) {
    case 'number':
      return [0, 1].map(numberValue);
    case 'string':
      return ['', 'a'].map(stringValue);
    case 'boolean':
      return [{ kind: 'boolean', value: false }];
    case 'bigint':
      return ['0', '1'].map((value) => ({ kind: 'bigint', value }));
    case 'bytes':
      return [0, 64].map((length) => ({ kind: 'bytes', view: shape.view ?? 'Buffer', length, fill: '' }));
    case 'function':
      return [{ kind: 'callback' }];
    case 'literal':
      return [shape.value];
    case 'array':
      return [{ kind: 'array', items: [] }];
    case 'object': {
      const required = shape.fields.filter(({ optional }) => !optional);
      return [
        { kind: 'object', fields: required.map((field) => ({ key: field.name, value: first(field) })) },
      ];
    }
    default:
      return [];
  }
}

/**
 * Where a container is of the right kind, the parts of it that are not. To replace all of it would also take away
 * what the fault may really need, such as a document in one of its fields.
 */
export function narrowed(suspect: Suspect, given: Value, isDeclared: boolean): Suspect[] {
  const { path, slot } = suspect;
  const value = given.kind === 'proxy' ? given.target : given;
  const alike = slot.shapes.filter((shape) => familyOfShape(shape) === familyOf(value));
  const partsFor = (shape: Shape): Suspect[] => {
    if (value.kind === 'bytes' && shape.type === 'bytes')
      return [
        value.backing === 'detached'
          ? suspect
          : { ...suspect, repair: inView(value, shape.view ?? 'Buffer') },
      ];
    if (value.kind === 'array' && shape.type === 'array') {
      const [example] = shape.element.shapes.flatMap(examplesOf);
      const items = value.items.flatMap((item) =>
        conforms(item, shape.element, isDeclared) ? item : (example ?? []),
      );
      return [{ ...suspect, repair: { kind: 'array', items } }];
    }
    if (value.kind !== 'object' || shape.type !== 'object') return [suspect];
    return shape.fields.flatMap((field) => {
      const part = value.fields.find(({ key }) => key === field.name)?.value;
      if ((!part && !isDeclared) || conforms(part ?? UNDEFINED, field, isDeclared)) return [];
      return narrowed(
        { ...suspect, path: [...path, field.name], slot: field },
        part ?? UNDEFINED,
        isDeclared,
      );
    });
  };
  const [fewest] = alike.map(partsFor).sort((one, other) => one.length - other.length);
  return fewest ?? [suspect];
}
