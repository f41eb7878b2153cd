// Puts other objects and arguments into a program.
import { isHandleOf, refTo } from '../../generate/draft.js';
import type { Handle, Recipe } from '../../generate/slice.js';
import type { Call, Step } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { nextId, rewriteSteps, shiftIds, usedIds } from '../../program/walk.js';
import type { Knowledge, KnownEntry } from './knowledge.js';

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

function recipeIn({ seeds }: KnownEntry, type: string): Recipe[] {
  const recipes = seeds.flatMap(({ steps, handles, call }) => {
    const handle = [call.holder, ...call.args]
      .map((value) => handleIn(value, handles))
      .find((one) => one?.type === type);
    return handle ? { steps, handles: [handle] } : [];
  });
  return recipes.slice(0, 1);
}

/** An object may be ready only when the call that opens it has called back. */
function awaited(recipe: Recipe): Recipe {
  const last = recipe.steps.at(-1);
  if (last?.op !== 'call' || last.wait || last.args.at(-1)?.kind !== 'callback') return recipe;
  const waiting: Call = { ...last, wait: 'callback', args: last.args.with(-1, { kind: 'done' }) };
  return { ...recipe, steps: recipe.steps.with(-1, waiting) };
}

/** Ways to make an object of this type on which a call has worked, a call of `entry` first. */
export function workingRecipes(entry: string, type: string, knowledge: Knowledge): Recipe[] {
  const known = knowledge.entry(entry);
  const all = [
    ...(known ? recipeIn(known, type) : []),
    ...knowledge.readyRecipesOf(type).flatMap((recipe) => [awaited(recipe), recipe]),
    ...knowledge.siblingsOf(entry).flatMap((sibling) => recipeIn(sibling, type)),
  ];
  return [...new Map(all.map((recipe) => [JSON.stringify(recipe.steps), recipe])).values()];
}

export const recipeFor = (entry: string, type: string, knowledge: Knowledge): Recipe | undefined =>
  workingRecipes(entry, type, knowledge)[0] ?? knowledge.recipesOf(type)[0];
