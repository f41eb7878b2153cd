// Which argument matters: by its type, by its size or by its value.
import { isUtf8 } from 'node:buffer';
import { contentOf } from '../../generate/data.js';
import { standsAlone } from '../../generate/recombine.js';
import { withCall, withMade, withoutLeftovers } from '../../generate/swaps.js';
import { familyOf, familyOfShape } from '../../program/family.js';
import { changePlace, type Path } from '../../program/places.js';
import { callsOf, type Call, type Step } from '../../program/program.js';
import { withContent } from '../../program/text.js';
import { UNDEFINED, type Value } from '../../program/value.js';
import { rewriteSteps } from '../../program/walk.js';
import { decodeTrace } from '../../protocol/trace.js';
import { omit } from '../../support/omit.js';
import { failedQuestion, shapeWantedBy } from '../misuse.js';
import { conforms, misfitsOf } from './conformity.js';
import type { Knowledge, KnownEntry } from './knowledge.js';
import type { Cure } from './reason.js';
import { recipeFor } from './recipes.js';
import { examplesOf, narrowed, type Suspect } from './suspects.js';
import { isClean, isCured, type Result, type Trials } from './trials.js';

const AMPLE_BYTES = 0x10000;
const OF_STRINGS = /^byte index \d+ is |core\/src\/(unicode|str)\//;
const CALLBACK_NAME = /^(cb|callback|done)$/i;

const withValue = (steps: Step[], call: Call, path: Path, value: Value) =>
  withCall(steps, call, { ...call, args: changePlace(call.args, path, () => value) });

const acceptedAt = (known: KnownEntry, position: number): Value[] =>
  known.seeds.flatMap(({ call }) => {
    const value = call.args[position];
    return value?.kind === 'done' ? { kind: 'callback' as const } : value && standsAlone(value) ? value : [];
  });

/** Where the trace shows a failed question, and what is missing of the arguments that nothing declares. */
function suspectsInLast(trials: Trials, known: KnownEntry): Suspect[] {
  const failed = failedQuestion(decodeTrace(trials.current.outcome.run.trace ?? ''));
  const asked = Array.isArray(failed?.place) && {
    path: failed.place,
    slot: { shapes: [shapeWantedBy(failed.call)] },
  };
  const missing = (known.declared.length > 0 ? [] : known.learned).flatMap((slot, position): Suspect[] => {
    const given = familyOf(trials.last.args[position] ?? UNDEFINED);
    if (CALLBACK_NAME.test(slot.name ?? '') && given !== 'function')
      return [{ path: [position], slot: { shapes: [{ type: 'function' }] } }];
    return given === 'undefined' ? [{ path: [position], slot: omit(slot, 'optional'), isGuess: true }] : [];
  });
  return [...(asked ? [asked] : []), ...missing];
}

/** The program with values of the right type at that place. */
function repairsOf(
  trials: Trials,
  call: Call,
  { path, slot, repair }: Suspect,
  knowledge: Knowledge,
): Step[][] {
  const { steps } = trials;
  if (repair) return [withoutLeftovers(steps, withValue(steps, call, path, repair))];
  const known = knowledge.entry(call.entry)!;
  const isDeclared = known.declared.length > 0;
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

async function adoptFirst(trials: Trials, repairs: Step[][]): Promise<Result[]> {
  const results: Result[] = [];
  for (const repair of repairs) if (!results.includes('same')) results.push(await trials.adopt(repair));
  return results;
}

/** Gives the earlier calls arguments of the right types, where the fault stays. */
export async function straightenEarlierCalls(trials: Trials, knowledge: Knowledge): Promise<void> {
  for (const { id } of callsOf(trials.current.program).slice(0, -1)) {
    const callNow = () => callsOf(trials.current.program).find((one) => one.id === id);
    const [call, known] = [callNow(), knowledge.entry(callNow()?.entry ?? '')];
    for (const { position, slot } of call && known ? misfitsOf(call, known) : [])
      await adoptFirst(trials, repairsOf(trials, callNow()!, { path: [position], slot }, knowledge));
  }
}

/** Gives the last call arguments of the right types, up to the first whose wrong type the fault needs. */
export async function tryRightTypes(trials: Trials, knowledge: Knowledge): Promise<Cure | undefined> {
  const known = knowledge.entry(trials.last.entry);
  if (!known || trials.last.access === 'get') return undefined;
  const tried = new Set<string>();
  const isDeclared = known.declared.length > 0;
  for (;;) {
    const misfits = misfitsOf(trials.last, known).flatMap(({ position, slot }) =>
      narrowed(
        { path: [position], slot, isGuess: !isDeclared },
        trials.last.args[position] ?? UNDEFINED,
        isDeclared,
      ),
    );
    const suspect = [...suspectsInLast(trials, known), ...misfits]
      .sort((one, other) => one.path[0] - other.path[0])
      .find(({ path }) => !tried.has(String(path)));
    if (!suspect) return undefined;
    const { path, slot, isGuess } = suspect;
    tried.add(String(path));
    const given = trials.last.args[path[0]] ?? UNDEFINED;
    // A question can fail over something else than the value that it is about.
    const isRight = path.length === 1 && given.kind !== 'ref' && conforms(given, slot, true);
    if (isRight) continue;
    const repairs = repairsOf(trials, trials.last, suspect, knowledge);
    // A hang has no site, so another mistake that an empty value meets would pass for the same.
    const results = await adoptFirst(trials, trials.current.outcome.exit.limit ? repairs.slice(-1) : repairs);
    const [shape] = slot.shapes;
    const shows = (result: Result) => isCured(result) && !(isGuess && result === 'refused');
    if (shape && !results.includes('same') && results.some(shows))
      return {
        reason: { type: 'wrong type', path, right: familyOfShape(shape) },
        isClean: results.some(isClean),
      };
  }
}

export async function tryLongBuffers(trials: Trials): Promise<Cure | undefined> {
  const { program, outcome } = trials.current;
  if (outcome.diagnosis.kind !== 'buffer-overrun' && program.misuse !== 'empty buffer') return undefined;
  const value = (old: Value): Value =>
    old.kind === 'bytes' && old.length < AMPLE_BYTES ? { ...omit(old, 'backing'), length: AMPLE_BYTES } : old;
  const result = await trials.try(rewriteSteps(trials.steps, { value }));
  return isClean(result) ? { reason: { type: 'short buffer' }, isClean: true } : undefined;
}

/** Rust's strings must be UTF-8, and the code that slices one panics wherever it happens to meet other bytes. */
export async function tryValidText(trials: Trials): Promise<Cure | undefined> {
  const { kind, message } = trials.current.outcome.diagnosis;
  if (kind !== 'panic' || !OF_STRINGS.test(message)) return undefined;
  const value = (old: Value): Value =>
    old.kind === 'bytes' && !isUtf8(contentOf(old))
      ? withContent(old, Buffer.from(contentOf(old).toString()))
      : old;
  const steps = rewriteSteps(trials.steps, { value });
  const isCause = JSON.stringify(steps) !== JSON.stringify(trials.steps) && isClean(await trials.try(steps));
  return isCause ? { reason: { type: 'not text' }, isClean: true } : undefined;
}

/** The positions in the last call at which another value, one that the entry has accepted, is accepted again. */
export async function findTellingArguments(trials: Trials, knowledge: Knowledge): Promise<number[]> {
  const { steps, last } = trials;
  const known = knowledge.entry(last.entry);
  const telling: number[] = [];
  for (const [position, given] of last.args.entries()) {
    const other = (known ? acceptedAt(known, position) : []).find(
      (value) => familyOf(value) === familyOf(given) && JSON.stringify(value) !== JSON.stringify(given),
    );
    if (!other || familyOf(given) === 'function') continue;
    if ((await trials.try(withValue(steps, last, [position], other))) === 'accepted') telling.push(position);
  }
  return telling;
}
