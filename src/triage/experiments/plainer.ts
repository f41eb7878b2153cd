// Changes that prove nothing, and only make a script more ordinary where its fault stays.
import { standsAlone } from '../../mutate/recombine.js';
import { withCall, withObject, withoutLeftovers } from '../../mutate/swaps.js';
import { callsOf, type Call, type Step } from '../../program/program.js';
import { callsForEffect, neededFor, usedIds } from '../../program/walk.js';
import { misfitsOf } from './conformity.js';
import type { Knowledge } from './knowledge.js';
import { workingRecipes } from './recipes.js';
import { repairsOf } from './repairs.js';
import { isCured, type Trials } from './trials.js';

const MOST = { calls: 12, siblings: 6 };

/** The calls that are there for what they do, the latest first. */
export const callsToLeaveOut = (steps: Step[]): Call[] =>
  callsForEffect(steps).reverse().slice(0, MOST.calls);

export const withoutCall = (steps: Step[], call: Call): Step[] =>
  withoutLeftovers(
    steps,
    steps.filter((step) => step !== call),
  );

async function adoptFirst(trials: Trials, variants: Step[][]): Promise<void> {
  for (const steps of variants) if ((await trials.adopt(steps)).result === 'same') return;
}

/** Drops the calls that do not matter. Gives the entries of the earlier ones that do. */
export async function dropIdleCalls(trials: Trials): Promise<string[]> {
  const needed: string[] = [];
  const bare = neededFor(trials.steps);
  if (bare.length < trials.steps.length - 1 && trials.steps.at(-1)?.op === 'call') await trials.adopt(bare);
  for (const call of callsToLeaveOut(trials.steps)) {
    const { steps, last, current } = trials;
    // A fault that comes after the calls may be an earlier one's.
    const isRunning = call === last && current.outcome.exit.phase === 'call';
    if (isRunning || callsOf({ steps }).length === 1) continue;
    if (isCured(await trials.adopt(withoutCall(steps, call))) && call !== last) needed.push(call.entry);
  }
  return needed;
}

function offeredInPlaceOf(call: Call, steps: Step[], knowledge: Knowledge): Step[][] {
  const isOffered = ({ entry }: Call) => knowledge.entry(entry)?.isOffered;
  const handle = usedIds(steps).has(call.id) && knowledge.handlesOf([call])[0];
  if (handle) {
    const recipe = knowledge.recipesOf(handle.type).find((one) => callsOf(one).every(isOffered));
    return recipe ? [withObject(steps, handle, recipe)] : [];
  }
  return knowledge
    .siblingsOf(call.entry)
    .flatMap(({ isOffered, seeds: [seed] }) =>
      isOffered && seed?.call.args.every(standsAlone) ? seed.call : [],
    )
    .map((other) =>
      withCall(steps, call, { ...other, caught: call.caught, id: call.id, holder: call.holder }),
    );
}

/** Has entries that the package offers do what undocumented ones did before the last call. True if any did. */
export async function preferOfferedEntries(trials: Trials, knowledge: Knowledge): Promise<boolean> {
  const before = trials.current;
  if (!knowledge.entry(trials.last.entry)?.isOffered) return false;
  for (const { id, entry } of callsOf(trials.current.program)) {
    const call = callsOf(trials.current.program).find((one) => one.id === id);
    if (!call || knowledge.entry(entry)?.isOffered) continue;
    await adoptFirst(trials, offeredInPlaceOf(call, trials.steps, knowledge).slice(0, MOST.siblings));
  }
  return trials.current !== before;
}

/** Gives the earlier calls arguments of the right types, where the fault stays. */
export async function straightenEarlierCalls(trials: Trials, knowledge: Knowledge): Promise<void> {
  for (const { id } of callsOf(trials.current.program).slice(0, -1)) {
    const callNow = () => callsOf(trials.current.program).find((one) => one.id === id);
    const [call, known] = [callNow(), knowledge.entry(callNow()?.entry ?? '')];
    for (const { position, slot } of call && known ? misfitsOf(call, known) : [])
      await adoptFirst(trials, repairsOf(trials.steps, callNow()!, { path: [position], slot }, knowledge));
  }
}

/** Where the fault is another's, the script should not also hold an object that is unfit for use. */
export async function preferWorkingObjects(trials: Trials, knowledge: Knowledge): Promise<void> {
  const { steps, last } = trials;
  const [handle] = knowledge.handlesOf(steps).filter(({ id }) => id !== last.id);
  const [recipe] = handle ? workingRecipes(last.entry, handle.type, knowledge) : [];
  const maker = callsOf({ steps }).find(({ id }) => id === handle?.id);
  const known = maker && knowledge.entry(maker.entry);
  const isOffered = recipe && callsOf(recipe).every(({ entry }) => knowledge.entry(entry)?.isOffered);
  if (handle && isOffered && known && misfitsOf(maker, known).length > 0)
    await trials.adopt(withObject(steps, handle, recipe));
}
