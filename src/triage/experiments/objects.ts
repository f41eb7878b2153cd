// Experiments on objects: one of another type, or one that is not fit for use.
import { MEMORY_KINDS } from '../../detect/crash/memory-kinds.js';
import { isThroughUnsetPointer } from '../../detect/crash/recognisers/signals.js';
import { isWild } from '../../detect/crash/same-fault.js';
import type { Handle, Recipe } from '../../mutate/slice.js';
import { handleIn, withCall, withMade, withObject } from '../../mutate/swaps.js';
import { isOpener } from '../../target/entry-roles.js';
import { callsOf, type Call } from '../../program/program.js';
import { onItsReceiver } from '../../program/shrink.js';
import { neededFor, usedIds } from '../../program/walk.js';
import type { TraceEvent } from '../../protocol/trace.js';
import { omit } from '../../support/omit.js';
import type { Experiment, Fixes, Hypothesis, Subject } from './experiment.js';
import { inTurn } from './in-turn.js';
import { isUnwrap, traceOf } from './questions.js';
import { awaited, recipeFor, workingRecipes } from './recipes.js';
import { handlesPassed, isNamedForAnother, passesSuspect, type Passed } from './suspect-objects.js';
import { isCured, type Trial } from './trials.js';

const MOST = { recipes: 3, types: 4, makers: 3 };

const CHECK_CLASS: Fixes = {
  c: 'Tag each object with `napi_type_tag_object`, and check the tag before you use its pointer.',
  'node-addon-api': 'Tag each object with `TypeTag()`, and call `CheckTypeTag()` before you use its pointer.',
  nan: 'Check `HasInstance()` on the class template before `Unwrap()`.',
  rust: 'Check `instance_of` on the object before you unwrap it.',
};

export const UNCHECKED_RECEIVER = {
  cause: 'It takes its `this` for an object of its own class, without checking.',
  fix: CHECK_CLASS,
};

export const FOREIGN = 'an object of another type';

export const withoutNew: Experiment = {
  label: 'a class that is called without new',
  isMisuse: true,
  *hypotheses({ trials: { steps, last }, knowledge }) {
    if (last.access !== 'call' || !knowledge.entry(last.entry)?.isClass) return;
    yield {
      variants: [withCall(steps, last, { ...omit(last, 'self'), access: 'new' })],
      isPlainer: true,
      advice: {
        cause: 'The constructor does not refuse a call without `new`.',
        fix: 'Throw and return when there is no `new.target` (`napi_get_new_target`, `IsConstructCall()`).',
        evidence: 'With `new`, this fault does not occur.',
      },
      culprit: last.entry,
    };
  },
};

export const foreignReceiver: Experiment = {
  label: FOREIGN,
  isMisuse: true,
  *hypotheses({ trials: { steps, last }, knowledge }) {
    const known = knowledge.entry(last.entry);
    if (!known || known.isClass || !last.entry.includes('#') || (!last.self && last.holder.kind === 'ref'))
      return;
    const given = handleIn(last.self, knowledge.handlesOf(steps));
    const isOwn = !!given && known.receivers.includes(given.type);
    const [recipe] = known.receivers.flatMap((type) => recipeFor(last.entry, type, knowledge) ?? []);
    const proper = isOwn
      ? withCall(steps, last, onItsReceiver(last))
      : recipe &&
        withMade(steps, recipe, (holder) => withCall(steps, last, { ...omit(last, 'self'), holder }));
    yield {
      variants: proper ? [proper] : [],
      isPlainer: true,
      provedBy: (trial) => !isOwn && isCured(trial),
      advice: {
        ...UNCHECKED_RECEIVER,
        evidence: 'On an object of its own class, this fault does not occur.',
      },
      taken: { entry: last.entry, place: 'this' },
    };
  },
};

/** `external from open()` */
const objectName = (type: string) => (type.includes(' ') ? `the ${type}` : `a \`${type}\``);

/** A recipe that readies its object may wait for a call that never answers, so the plainest is tried too. */
function ofType(
  { call, position, handle }: Passed,
  type: string,
  { trials, knowledge }: Subject,
): Hypothesis {
  const { steps } = trials;
  const use = (made: Call['holder']) =>
    withCall(steps, call, { ...call, args: call.args.with(position, made) });
  const recipes = new Set([recipeFor(call.entry, type, knowledge), knowledge.recipesOf(type)[0]]);
  return {
    variants: [...recipes].flatMap((recipe) => (recipe ? [withMade(steps, recipe, use)] : [])),
    needsOne: true,
    // The type is right if it only has to be opened.
    rivals: knowledge
      .readyRecipesOf(handle.type)
      .slice(0, 1)
      .map((recipe) => withMade(steps, awaited(recipe), use)),
    advice: {
      cause: `\`${call.entry}\` takes ${objectName(handle.type)} as argument ${position}, an object of another type, and uses it unchecked.`,
      fix: CHECK_CLASS,
      evidence: `With ${objectName(type)} in its place, this fault does not occur.`,
    },
    taken: { entry: call.entry, place: [position] },
  };
}

/** For an argument that the search takes to be of the wrong type. */
export const foreignObject: Experiment = {
  label: FOREIGN,
  isMisuse: true,
  *hypotheses(subject) {
    const { trials, knowledge } = subject;
    const { current } = trials;
    for (const passed of handlesPassed(current.program, knowledge)) {
      const wanted = knowledge.entry(passed.call.entry)?.typeInPlaceOf(passed.position, passed.handle.type);
      if (wanted && trials.current === current) yield { ...ofType(passed, wanted, subject), isPlainer: true };
    }
  },
};

/** Where the search has not learned the right type. A refusal would only show that the addon does check. */
export const otherType: Experiment = {
  label: FOREIGN,
  isMisuse: true,
  *hypotheses(subject) {
    const { trials, knowledge } = subject;
    const { last, current } = trials;
    if (!MEMORY_KINDS.includes(current.outcome.diagnosis.kind)) return;
    const trace = traceOf(current);
    for (const passed of handlesPassed(current.program, knowledge)) {
      const isTraced = passed.call === last && trace.length > 0;
      const unwraps = (event: TraceEvent) =>
        isUnwrap(event) && String(event.place) === String(passed.position);
      if (isTraced && !trace.some(unwraps)) continue;
      const others = knowledge.handleTypes().filter((type) => type !== passed.handle.type);
      for (const type of others.slice(0, MOST.types))
        yield { ...ofType(passed, type, subject), provedBy: ({ result }) => result === 'accepted' };
    }
  },
};

/** Another object only hides an unchecked index, or moves what a wild pointer meets. */
export function mayBeObjects({ trials: { current }, telling = [] }: Subject): boolean {
  const { diagnosis, exit } = current.outcome;
  return (
    telling.length === 0 &&
    !current.program.repeat &&
    (!isWild(diagnosis) || isThroughUnsetPointer(exit.record))
  );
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

/** Each object, the oldest first, with the ways to make one of its type that are known to work. */
function* swapsIn(subject: Subject) {
  const { trials, knowledge } = subject;
  const { steps, last, current } = trials;
  const handles = knowledge.handlesOf(steps).filter(({ id }) => usedIds(steps).has(id));
  // In an object of another type, any change moves the fault.
  const provedBy = (trial: Trial) =>
    trial.result === 'accepted' || (isCured(trial) && !passesSuspect(current, knowledge));
  // Any change may win a race, so a fault in async work must also show when each call is waited for.
  const unraced = current.outcome.exit.phase === 'async' ? [inTurn(current.program).steps] : [];
  // No other object of a foreign receiver's type is fit either.
  for (const handle of mayBeObjects(subject) && !last.self ? handles.slice(0, MOST.makers) : []) {
    const maker = callsOf({ steps }).find(({ id }) => id === handle.id);
    // Its stand-in would come with an owner of its own, and so escape whatever else is done to this one's.
    const elsewhere = usedIds(steps.filter((step) => step !== maker));
    if (!maker || [...usedIds([maker])].some((id) => elsewhere.has(id))) continue;
    for (const recipe of workingRecipes(last.entry, handle.type, knowledge).slice(0, MOST.recipes)) {
      const { bare, opener } = splitRecipe(recipe);
      // An object that was opened as one of another type works only by chance.
      const isForAnother = ({ entry }: Call) =>
        isNamedForAnother(entry, handle.type, knowledge.handleTypes());
      if (opener && isForAnother(opener) && isForAnother(last)) continue;
      yield {
        swap: { variants: [withObject(steps, handle, recipe)], provedBy },
        handle,
        maker: maker.entry,
        opener: opener?.entry,
        unopened: withObject(steps, handle, bare),
        // Making the other object may alone hide a fault that depends on what the heap held before.
        controls: [withMade(steps, recipe, () => steps), ...unraced],
      };
    }
  }
}

export const unopened: Experiment = {
  label: 'an object that was not opened',
  isMisuse: true,
  *hypotheses(subject) {
    for (const { swap, maker, opener, unopened, controls } of swapsIn(subject))
      // Any call may happen to get a bad object past the fault.
      if (opener && isOpener(opener))
        yield {
          ...swap,
          controls: [...controls, unopened],
          opener,
          advice: {
            cause: `The object from \`${maker}\` is used before \`${opener}\`, and nothing checks for that.`,
            fix: 'In each call that needs the object to be ready, throw and return while it is not.',
            evidence: `After \`${opener}\`, this fault does not occur.`,
          },
        };
  },
};

/** A bad pointer in an object of another type moves with that object's content. No trace shows what a wrapper passes on. */
function mayBeOfWrongType({ id }: Handle, { trials: { current, last }, knowledge }: Subject): boolean {
  const isArgument = last.args.some((arg) => arg.kind === 'ref' && arg.id === id);
  const isUnseen = !knowledge.entry(last.entry)?.isNative && knowledge.handleTypes().length > 1;
  return (
    isArgument &&
    MEMORY_KINDS.includes(current.outcome.diagnosis.kind) &&
    (isUnseen || passesSuspect(current, knowledge))
  );
}

/** That it works with another object does not show which of the two calls is at fault, so the advice names both. */
export const unfitObject: Experiment = {
  label: 'an object that is not fit for the call',
  *hypotheses(subject) {
    for (const { swap, handle, maker, controls } of swapsIn(subject)) {
      if (mayBeOfWrongType(handle, subject)) continue;
      yield {
        ...swap,
        controls,
        // An object that is refused may never have got as far as the fault.
        provedBy: ({ result }) => result === 'accepted',
        advice: {
          cause: `The call fails on the object that \`${maker}\` makes here, and not on every object of its type.`,
          fix: `Have the call throw and return when it meets such an object or, if nothing can use one, have \`${maker}\` refuse to make it.`,
          evidence: 'With an object that was made in another way, this fault does not occur.',
        },
      };
    }
  },
};
