// Whether the fault comes from an object: one of another type, or one that is not fit for use.
import type { Handle, Recipe } from '../../generate/slice.js';
import { handleIn, withCall, withMade, withObject } from '../../generate/swaps.js';
import { callsOf, type Call, type Program, type Step } from '../../program/program.js';
import { onItsReceiver } from '../../program/shrink.js';
import { neededFor, usedIds } from '../../program/walk.js';
import type { FailingProgram } from '../../protocol/crash.js';
import { decodeTrace } from '../../protocol/trace.js';
import { wordsOf } from '../../support/name-words.js';
import { omit } from '../../support/omit.js';
import { misfitsOf } from './conformity.js';
import type { Knowledge } from './knowledge.js';
import type { Cure, Reason } from './reason.js';
import { recipeFor, workingRecipes } from './recipes.js';
import { isClean, isCured, type Result, type Trials } from './trials.js';

const MOST = { recipes: 3, types: 4, makers: 3 };

const cureBy = (reason: Reason, result: Result): Cure | undefined =>
  isCured(result) ? { reason, isClean: isClean(result) } : undefined;

export async function tryWithNew(trials: Trials, knowledge: Knowledge): Promise<Cure | undefined> {
  const { steps, last } = trials;
  if (last.access !== 'call' || !knowledge.entry(last.entry)?.isClass) return undefined;
  const constructed = withCall(steps, last, { ...omit(last, 'self'), access: 'new' });
  return cureBy({ type: 'without new' }, await trials.adopt(constructed));
}

export async function tryRightReceiver(trials: Trials, knowledge: Knowledge): Promise<Cure | undefined> {
  const { steps, last } = trials;
  const known = knowledge.entry(last.entry);
  if (!known || known.isClass || !last.entry.includes('#') || (!last.self && last.holder.kind === 'ref'))
    return undefined;
  const given = handleIn(last.self, knowledge.handlesOf(steps));
  if (given && known.receivers.includes(given.type)) {
    await trials.adopt(withCall(steps, last, onItsReceiver(last)));
    return undefined;
  }
  const [recipe] = known.receivers.flatMap((type) => recipeFor(last.entry, type, knowledge) ?? []);
  if (recipe) {
    const proper = withMade(steps, recipe, (holder) =>
      withCall(steps, last, { ...omit(last, 'self'), holder }),
    );
    const result = await trials.adopt(proper);
    if (result !== 'void') return cureBy({ type: 'foreign receiver', isTried: true }, result);
  }
  return isUnwrapped(trials.current, 'this') && last.self
    ? { reason: { type: 'foreign receiver', isTried: false }, isClean: false }
    : undefined;
}

/** The last call got a pointer out of the value, and never asked for its type. */
function isUnwrapped({ outcome }: FailingProgram, where: 'this' | number): boolean {
  const asked = decodeTrace(outcome.run.trace ?? '').filter(({ place }) => String(place) === String(where));
  return (
    asked.some(({ call, status }) => status === 0 && /_unwrap$|_external$/.test(call)) &&
    !asked.some(({ call }) => /_instanceof$|_type_tag$/.test(call))
  );
}

interface Passed {
  call: Call;
  position: number;
  handle: Handle;
}

function handlesPassed({ steps }: Program, knowledge: Knowledge): Passed[] {
  const handles = knowledge.handlesOf(steps);
  return callsOf({ steps }).flatMap((call) =>
    call.args.flatMap((arg, position) => {
      const handle = handleIn(arg, handles);
      return handle ? { call, position, handle } : [];
    }),
  );
}

/** Its name points to one of `types`, and not to `type`. A word that several types have points to none. */
export function isNamedForAnother(entry: string, type: string, types: string[]): boolean {
  const owners = wordsOf(entry)
    .map((word) => types.filter((one) => wordsOf(one).includes(word)))
    .flatMap((having) => (having.length === 1 ? having : []));
  return owners.length > 0 && !owners.includes(type);
}

/** It passes an object that seems to be of another type than the entry takes, going by names and by the trace. */
export function passesSuspect(failing: FailingProgram, knowledge: Knowledge): boolean {
  const { program, outcome } = failing;
  const last = callsOf(program).at(-1);
  const types = knowledge.handleTypes();
  const makers = new Set(knowledge.handlesOf(program.steps).map(({ id }) => id));
  const seemsUnchecked = ({ call, position, handle }: Passed) => {
    if (call === last && decodeTrace(outcome.run.trace ?? '').length > 0)
      return isUnwrapped(failing, position);
    // Without a trace there is only the name of the call that failed, and a maker is named for what it makes.
    const hasFailed = call.entry === (outcome.run.entry ?? last?.entry);
    return hasFailed && !makers.has(call.id) && isNamedForAnother(call.entry, handle.type, types);
  };
  return handlesPassed(program, knowledge).some((passed) => {
    const { call, position, handle } = passed;
    const sharesWord = wordsOf(handle.type).some((word) => wordsOf(call.entry).includes(word));
    const wanted = knowledge.entry(call.entry)?.typeInPlaceOf(position, handle.type);
    return !sharesWord && types.length > 1 && (seemsUnchecked(passed) || wanted !== undefined);
  });
}

/** The first result that says anything. A recipe that readies its object may wait for a call that never answers. */
async function tryType(
  run: (changed: Step[]) => Promise<Result>,
  steps: Step[],
  { call, position }: Passed,
  type: string,
  knowledge: Knowledge,
): Promise<Result> {
  const use = (made: Call['holder']) =>
    withCall(steps, call, { ...call, args: call.args.with(position, made) });
  for (const recipe of new Set([recipeFor(call.entry, type, knowledge), knowledge.recipesOf(type)[0]])) {
    const result = recipe ? await run(withMade(steps, recipe, use)) : 'void';
    if (result !== 'void') return result;
  }
  return 'void';
}

const foreign = ({ call, position, handle }: Passed, right: string): Reason => ({
  type: 'foreign object',
  entry: call.entry,
  position,
  given: handle.type,
  right,
});

/** For an argument that the search takes to be of the wrong type. */
export async function tryWantedType(trials: Trials, knowledge: Knowledge): Promise<Cure | undefined> {
  for (const passed of handlesPassed(trials.current.program, knowledge)) {
    const wanted = knowledge.entry(passed.call.entry)?.typeInPlaceOf(passed.position, passed.handle.type);
    if (!wanted) continue;
    const result = await tryType((changed) => trials.adopt(changed), trials.steps, passed, wanted, knowledge);
    if (result !== 'void') return cureBy(foreign(passed, wanted), result);
  }
  return undefined;
}

/** Where the search has not learned the right type. A refusal would only show that the addon does check. */
export async function tryOtherTypes(trials: Trials, knowledge: Knowledge): Promise<Cure | undefined> {
  const { steps, last, current } = trials;
  const isTraced = decodeTrace(current.outcome.run.trace ?? '').length > 0;
  for (const passed of handlesPassed(trials.current.program, knowledge)) {
    if (isTraced && passed.call === last && !isUnwrapped(current, passed.position)) continue;
    const others = knowledge.handleTypes().filter((type) => type !== passed.handle.type);
    for (const type of others.slice(0, MOST.types)) {
      if ((await tryType((changed) => trials.try(changed), steps, passed, type, knowledge)) === 'accepted')
        return { reason: foreign(passed, type), isClean: true };
    }
  }
  return undefined;
}

/** The recipe as far as it makes the object, and the first later call that readies it. */
function splitRecipe(recipe: Recipe): { bare: Recipe; opener: Call | undefined } {
  const end = recipe.steps.findIndex((step) => 'id' in step && step.id === recipe.handles[0]!.id) + 1;
  const bare = { ...recipe, steps: neededFor(recipe.steps.slice(0, end)) };
  const opener = callsOf({ steps: recipe.steps.slice(end) }).find((call) =>
    usedIds([call]).has(recipe.handles[0]!.id),
  );
  return { bare, opener };
}

/** Swaps each object, the oldest first, for one of its type that is known to work. */
export async function tryWorkingObjects(trials: Trials, knowledge: Knowledge): Promise<Cure | undefined> {
  const { steps, last } = trials;
  const handles = knowledge.handlesOf(steps).filter(({ id }) => usedIds(steps).has(id));
  let best: Cure | undefined;
  for (const handle of handles.slice(0, MOST.makers)) {
    const maker = callsOf({ steps }).find(({ id }) => id === handle.id);
    // Its stand-in would come with an owner of its own, and so escape whatever else is done to this one's.
    const elsewhere = usedIds(steps.filter((step) => step !== maker));
    if (!maker || [...usedIds([maker])].some((id) => elsewhere.has(id))) continue;
    const recipes = workingRecipes(last.entry, handle.type, knowledge);
    for (const recipe of recipes.slice(0, MOST.recipes)) {
      const { bare, opener } = splitRecipe(recipe);
      // An object that was opened as one of another type works only by chance.
      const isForAnother = ({ entry }: Call) =>
        isNamedForAnother(entry, handle.type, knowledge.handleTypes());
      if (opener && isForAnother(opener) && isForAnother(last)) continue;
      const result = await trials.try(withObject(steps, handle, recipe));
      if (!isCured(result) || (best && !isClean(result))) continue;
      // In an object of another type, any change moves the fault.
      if (result !== 'accepted' && passesSuspect(trials.current, knowledge)) continue;
      // Making the other object may alone hide a fault that depends on what the heap held before.
      if ((await trials.try(withMade(steps, recipe, () => steps))) !== 'same') continue;
      const needsOpener = opener && !isCured(await trials.try(withObject(steps, handle, bare)));
      best = cureBy(
        { type: 'half-made', maker: maker.entry, ...(needsOpener && { opener: opener.entry }) },
        result,
      );
      if (best?.isClean) return best;
    }
  }
  return best;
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
