// Programs with a value of the right type in place of a wrong one.
import { standsAlone } from '../../mutate/recombine.js';
import { withCall, withMade, withoutLeftovers } from '../../mutate/swaps.js';
import { changePlace, type Spot } from '../../program/places.js';
import type { Call, Step } from '../../program/program.js';
import { UNDEFINED, type Value } from '../../program/value.js';
import { conforms } from './conformity.js';
import type { Knowledge, KnownEntry } from './knowledge.js';
import { recipeFor } from './recipes.js';
import { examplesOf, type Suspect } from './suspects.js';

export const withValue = (steps: Step[], call: Call, spot: Spot, value: Value) =>
  withCall(steps, call, { ...call, args: changePlace(call.args, spot, () => value) });

export const acceptedAt = (known: KnownEntry | undefined, position: number): Value[] =>
  (known?.seeds ?? []).flatMap(({ call }) => {
    const value = call.args[position];
    return value?.kind === 'done' ? { kind: 'callback' as const } : value && standsAlone(value) ? value : [];
  });

/** The program with values of the right type at that place. */
export function repairsOf(
  steps: Step[],
  call: Call,
  { path, slot, repair }: Suspect,
  knowledge: Knowledge,
): Step[][] {
  if (repair) return [withoutLeftovers(steps, withValue(steps, call, path, repair))];
  const known = knowledge.entry(call.entry);
  const isDeclared = !!known?.declared.length;
  const accepted = path.length > 1 ? [] : acceptedAt(known, path[0]);
  const values = [
    ...(slot.shapes.length === 0 ? [UNDEFINED] : slot.shapes.flatMap(examplesOf).slice(0, 2)),
    ...accepted.filter((value) => conforms(value, slot, isDeclared)).slice(0, 1),
  ];
  const recipes = slot.shapes.flatMap((shape) =>
    shape.type === 'handle' && shape.name ? (recipeFor(call.entry, shape.name, knowledge) ?? []) : [],
  );
  const repairs = [
    ...recipes
      .slice(0, 1)
      .map((recipe) => withMade(steps, recipe, (made) => withValue(steps, call, path, made))),
    ...values.map((value) => withoutLeftovers(steps, withValue(steps, call, path, value))),
  ];
  const distinct = new Map(repairs.map((repair) => [JSON.stringify(repair), repair]));
  distinct.delete(JSON.stringify(steps));
  return [...distinct.values()];
}
