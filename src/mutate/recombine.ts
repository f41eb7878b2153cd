// Programs made from the parts of others.
import { familyOf, familyOfShape } from '../program/family.js';
import { placesOf, type Path } from '../program/places.js';
import type { Program } from '../program/program.js';
import type { Slot } from '../program/shape.js';
import type { Value } from '../program/value.js';
import { holdsKind, nextId, rewriteSteps, shiftIds, usedIds, withoutStep } from '../program/walk.js';
import { isHandleOf, refTo } from './draft.js';
import type { Handle, Seed } from './slice.js';

const MOST_SPLICED_STEPS = 24;

/** Whether the value means the same in any program. */
export const standsAlone = (value: Value): boolean =>
  usedIds([{ op: 'let', id: 0, value }]).size === 0 && !holdsKind([{ op: 'let', id: 0, value }], 'done');

/** Whether chance is unlikely to make the value again. */
function hasContent(value: Value): boolean {
  if (value.kind === 'string') return value.value.length > 3 && value.repeat === undefined;
  if (value.kind === 'bytes') return value.length > 4 && value.fill.length > 8;
  if (value.kind === 'path') return value.content !== undefined;
  if (value.kind === 'array') return value.items.length > 0;
  return value.kind === 'object' && value.fields.length > 0;
}

/** The arguments of an accepted call, and their parts, that other entries may have a use for. */
export const movableValues = ({ call }: Seed): Value[] =>
  placesOf(call.args)
    .map(({ value }) => value)
    .filter((value) => hasContent(value) && standsAlone(value));

/** The places that take the value's type: parameters and their fields, and what was of that type in `args`. */
export function placesTaking(value: Value, params: Slot[], args: Value[]): Path[] {
  const family = familyOf(value);
  const within = (slot: Slot, path: Path): Path[] =>
    slot.shapes.flatMap((shape) => {
      if (shape.type !== 'literal' && familyOfShape(shape) === family) return [path];
      return shape.type === 'object' && path.length === 1
        ? shape.fields.flatMap((field) => within(field, [...path, field.name]))
        : [];
    });
  const paths = [
    ...placesOf(args).flatMap((place) => (familyOf(place.value) === family ? [place.path] : [])),
    ...params.flatMap((slot, position) => within(slot, [position])),
  ];
  return [...new Map(paths.map((path) => [String(path), path])).values()];
}

/** All of `first`, and then `second` on an object of the first in place of its own. Undefined if they share no type. */
export function spliced(first: Seed, second: Seed): Program | undefined {
  const before = [...first.steps, first.call];
  const shift = nextId(before);
  const [own, given] =
    second.handles
      .filter(({ id }) => usedIds([...second.steps, second.call]).has(id))
      .map((handle): [Handle, Handle | undefined] => [
        { ...handle, id: handle.id + shift },
        first.handles.find(({ type }) => type === handle.type),
      ])
      .find(([, match]) => match) ?? [];
  if (!own || !given) return undefined;
  let after = rewriteSteps(shiftIds([...second.steps, second.call], shift), {
    value: (value) => (value.kind === 'ref' && isHandleOf(own, value) ? refTo(given) : value),
  });
  const maker = after.findIndex((step) => 'id' in step && step.id === own.id);
  if (maker >= 0 && !usedIds(after).has(own.id)) after = withoutStep(after, maker);
  return before.length + after.length <= MOST_SPLICED_STEPS ? { steps: [...before, ...after] } : undefined;
}
