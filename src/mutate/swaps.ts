// Puts other objects and calls into a program.
import type { Call, Step } from '../program/program.js';
import type { Value } from '../program/value.js';
import { nextId, rewriteSteps, shiftIds, usedIds } from '../program/walk.js';
import { isHandleOf, onHandles, refTo } from './draft.js';
import type { Handle, Move, Recipe, Seed } from './slice.js';

export const withCall = (steps: Step[], call: Call, changed: Call): Step[] =>
  steps.map((step) => (step === call ? changed : step));

export const handleIn = (value: Value | undefined, handles: Handle[]): Handle | undefined =>
  value?.kind === 'ref' ? handles.find((handle) => isHandleOf(handle, value)) : undefined;

/** Without the steps whose results `before` used and nothing uses any more. */
export function withoutLeftovers(before: Step[], steps: Step[]): Step[] {
  const [was, is] = [usedIds(before), usedIds(steps)];
  const left = steps.filter((step) => !('id' in step) || is.has(step.id) || !was.has(step.id));
  return left.length === steps.length ? steps : withoutLeftovers(before, left);
}

/** Runs the recipe first, and has `use` put its object into the steps. */
export function withMade(steps: Step[], recipe: Recipe, use: (made: Value) => Step[]): Step[] {
  const shift = nextId(steps);
  const handle = recipe.handles[0]!;
  const made = refTo({ ...handle, id: handle.id + shift });
  return withoutLeftovers(steps, [...shiftIds(recipe.steps, shift), ...use(made)]);
}

/** The recipe's object in each place of `old`. */
export const withObject = (steps: Step[], old: Handle, recipe: Recipe): Step[] =>
  withMade(steps, recipe, (made) =>
    rewriteSteps(steps, { value: (value) => (handleIn(value, [old]) ? made : value) }),
  );

/** The handles that the seed's call takes. */
export const takenBy = ({ call, handles }: Pick<Seed, 'call' | 'handles'>): Handle[] =>
  [call.holder, ...call.args].flatMap((value) => handleIn(value, handles) ?? []);

/** The seed with the move just before its call, on the handles that the call takes, or else on its others. */
export function afterMove(
  seed: Pick<Seed, 'steps' | 'call' | 'handles'>,
  move: Pick<Move, 'call' | 'needs'>,
): [...Step[], Call, Call] | undefined {
  const handles = [...takenBy(seed), ...seed.handles];
  const played = onHandles(move, (need) => handles.find(({ type }) => type === need.type));
  const id = nextId(seed.steps);
  return played && [...seed.steps, { ...played, id, caught: true }, { ...seed.call, id: id + 1 }];
}
