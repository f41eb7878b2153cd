// Objects that are known to work, for a trial to put in place of others.
import type { Recipe } from '../../mutate/slice.js';
import { handleIn } from '../../mutate/swaps.js';
import type { Call } from '../../program/program.js';
import type { Knowledge, KnownEntry } from './knowledge.js';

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
export function awaited(recipe: Recipe): Recipe {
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
