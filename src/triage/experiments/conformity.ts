// Whether a value is of the type that an entry is declared, or was seen, to take.
import { familyOf, familyOfShape } from '../../program/family.js';
import type { Call } from '../../program/program.js';
import type { Shape, Signature, Slot } from '../../program/shape.js';
import { UNDEFINED, type BytesValue, type Value } from '../../program/value.js';
import { contentsOf } from '../../program/walk.js';
import type { KnownEntry } from './knowledge.js';

/** No ordinary program passes such a value, whatever the type. */
function isContrived(value: Value): boolean {
  return contentsOf([{ op: 'let', id: 0, value }]).values.some(
    (part) =>
      ['proxy', 'forged', 'export'].includes(part.kind) ||
      familyOf(part) === 'odd' ||
      (part.kind === 'bytes' && part.backing === 'detached') ||
      (part.kind === 'object' && part.fields.some(({ getter }) => getter)),
  );
}

function isOfView({ view }: BytesValue, wanted: BytesValue['view'] | undefined): boolean {
  if (wanted === undefined) return view !== 'ArrayBuffer';
  return view === wanted || (view === 'Buffer' && wanted === 'Uint8Array');
}

/** Which fields may be left out is known only from a declaration. */
function hasShape(value: Value, shape: Shape, isDeclared: boolean): boolean {
  if (shape.type === 'literal') return JSON.stringify(value) === JSON.stringify(shape.value);
  if (familyOf(value) !== familyOfShape(shape)) return false;
  if (value.kind === 'bytes' && shape.type === 'bytes') return isOfView(value, shape.view);
  if (value.kind === 'array' && shape.type === 'array')
    return value.items.every((item) => conforms(item, shape.element, isDeclared));
  if (value.kind !== 'object' || shape.type !== 'object') return true;
  return shape.fields.every((field) => {
    const given = value.fields.find(({ key }) => key === field.name)?.value;
    return (!given && !isDeclared) || conforms(given ?? UNDEFINED, field, isDeclared);
  });
}

/** The result of another call may be anything, so it passes. */
export function conforms(value: Value, { shapes, optional }: Slot, isDeclared: boolean): boolean {
  if (isContrived(value)) return false;
  if (shapes.length === 0 || value.kind === 'ref' || (optional && value.kind === 'undefined')) return true;
  return shapes.some((shape) => hasShape(value, shape, isDeclared));
}

export interface Misfit {
  position: number;
  slot: Slot;
}

/** The arguments that keep the call from its nearest overload. */
export function misfitsOf({ args, access }: Call, { declared, asked }: KnownEntry): Misfit[] {
  if (access === 'get') return [];
  const against = ({ params, rest }: Signature) =>
    Array.from({ length: Math.max(args.length, params.length - Number(!!rest)) }, (_, position) => ({
      position,
      slot: params[position] ?? (rest ? params.at(-1) : undefined) ?? { shapes: [] },
    })).filter(({ position, slot }) => !conforms(args[position] ?? UNDEFINED, slot, declared.length > 0));
  const overloads = declared.length > 0 ? declared : [{ params: asked }];
  return overloads.map(against).sort((one, other) => one.length - other.length)[0]!;
}
