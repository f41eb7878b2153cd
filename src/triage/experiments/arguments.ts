// Experiments on the last call's arguments: their types, their sizes and their values.
import { isUtf8 } from 'node:buffer';
import { MEMORY_KINDS } from '../../detect/crash/memory-kinds.js';
import { NULL_PAGES } from '../../detect/crash/recognisers/signals.js';
import { functionOf } from '../../detect/crash/wild-access.js';
import { contentOf } from '../../mutate/data.js';
import { familyOf, familyOfShape, type Family } from '../../program/family.js';
import { placeName, placesOf } from '../../program/places.js';
import type { Shape } from '../../program/shape.js';
import { withContent } from '../../program/text.js';
import { coercedValue, numberValue, UNDEFINED, type Value } from '../../program/value.js';
import { contentsOf, rewriteSteps } from '../../program/walk.js';
import { omit } from '../../support/omit.js';
import { conforms, misfitsOf } from './conformity.js';
import type { Advice, Experiment } from './experiment.js';
import type { Knowledge, KnownEntry } from './knowledge.js';
import { eventsOf, failedQuestion, isReadAs, isThrow, shapeWantedBy, traceOf } from './questions.js';
import { acceptedAt, repairsOf, withValue } from './repairs.js';
import { narrowed, type Suspect } from './suspects.js';
import { isClean, isCured, type Trial, type Trials } from './trials.js';

const AMPLE_BYTES = 0x10000;
const OF_STRINGS = /^byte index \d+ is |core\/src\/(unicode|str)\//;
const CALLBACK_NAME = /^(cb|callback|done)$/i;
/** Fits an int32, and lies above Node's own heap. */
const UNMAPPED = 0x6a5a0000n;
const MOST_NUMBERS = 4;

const FAMILY_NAMES: Partial<Record<Family, string>> = {
  bytes: 'a buffer',
  array: 'an array',
  object: 'an object',
  handle: 'an object of the right class',
  undefined: 'undefined',
  null: 'null',
};

/** The arguments that do not fit what the entry is declared or was seen to take. */
function misfitsIn({ last }: Trials, known: KnownEntry): Suspect[] {
  const isDeclared = known.declared.length > 0;
  const missing = (isDeclared ? [] : known.learned).flatMap((slot, position): Suspect[] => {
    const given = familyOf(last.args[position] ?? UNDEFINED);
    if (CALLBACK_NAME.test(slot.name ?? '') && given !== 'function')
      return [{ path: [position], slot: { shapes: [{ type: 'function' }] } }];
    return given === 'undefined' ? [{ path: [position], slot: omit(slot, 'optional'), isGuess: true }] : [];
  });
  const misfits = misfitsOf(last, known).flatMap(({ position, slot }) =>
    narrowed({ path: [position], slot, isGuess: !isDeclared }, last.args[position] ?? UNDEFINED, isDeclared),
  );
  return [...missing, ...misfits];
}

/** A repair keeps the container, so that was not what was wrong. */
function wantedIn({ repair, slot }: Suspect): string[] {
  if (repair?.kind === 'array') return ['an array whose elements have the right type'];
  if (repair?.kind === 'bytes') return [`a buffer of the type \`${repair.view}\``];
  const families = [...new Set(slot.shapes.map(familyOfShape))];
  return families.map((family) => FAMILY_NAMES[family] ?? `a ${family}`);
}

function adviceOnType(suspect: Suspect, { current }: Trials): Advice {
  const { path } = suspect;
  const events = eventsOf(current);
  const failed = events.find(({ status, place }) => status !== 0 && String(place) === String(path));
  const types = wantedIn(suspect);
  const [place, wanted] = [placeName(path), types.join(' or ')];
  const sequel = events.some(isThrow) ? ', and it went on with the exception pending' : '';
  return {
    cause: `The call does not refuse ${place} when that is not ${wanted}${failed ? `: \`${failed.call}\` failed on it${sequel}` : ''}.`,
    fix: `Check that ${place} is ${wanted} before anything else is done. If it is not, throw a TypeError and return.`,
    evidence: `With ${types.length > 1 ? 'one such value' : wanted} there, this fault does not occur.`,
  };
}

/** Gives the last call arguments of the right types, up to the first whose wrong type the fault needs. */
export const wrongType: Experiment = {
  label: 'an argument of the wrong type',
  isMisuse: true,
  *hypotheses({ trials, knowledge }) {
    const known = knowledge.entry(trials.last.entry);
    const tried = new Set<string>();
    while (trials.last.access !== 'get') {
      const { last, steps, current } = trials;
      const { diagnosis, exit } = current.outcome;
      const failed = failedQuestion(traceOf(current));
      const asked: Suspect[] = Array.isArray(failed?.place)
        ? [{ path: failed.place, slot: { shapes: [shapeWantedBy(failed.call)] } }]
        : [];
      const suspect = [...asked, ...(known ? misfitsIn(trials, known) : [])]
        .sort((one, other) => one.path[0] - other.path[0])
        .find(({ path }) => !tried.has(String(path)));
      if (!suspect) return;
      const { path, slot, isGuess } = suspect;
      tried.add(String(path));
      const given = last.args[path[0]] ?? UNDEFINED;
      // A question can fail over something else than the value that it is about.
      if (path.length === 1 && given.kind !== 'ref' && conforms(given, slot, true)) continue;
      // A value that is none of the declared literals may still be of their type.
      const isOfItsType = (shape: Shape) =>
        shape.type === 'literal' && familyOfShape(shape) === familyOf(given);
      if (path.length === 1 && slot.shapes.some(isOfItsType)) continue;
      const repairs = repairsOf(steps, last, suspect, knowledge);
      // A declaration may be that of a wrapper, and then the repair is refused, or dies, for its own type.
      const isTypeTaken = ({ result, trace, outcome }: Trial) =>
        result === 'accepted' ||
        suspect === asked[0] ||
        (!(isGuess && result === 'refused') && isReadAs(slot, path, trace ?? outcome?.run.trace));
      yield {
        // An empty value may meet another mistake, which passes for the same in a hang or before a fault is sharp.
        variants: exit.limit || !known ? repairs.slice(-1) : repairs,
        isPlainer: true,
        provedBy: (trial) => slot.shapes.length > 0 && isCured(trial) && isTypeTaken(trial),
        advice: adviceOnType(suspect, trials),
        taken: { entry: last.entry, place: path },
        ...(suspect === asked[0] && MEMORY_KINDS.includes(diagnosis.kind) && { knownAs: 'unchecked status' }),
      };
    }
  },
};

const isEmptyBuffer = (value: Value) =>
  value.kind === 'bytes' && (value.length === 0 || value.backing === 'detached');

export const shortBuffer: Experiment = {
  label: 'a buffer that is too short',
  *hypotheses({ trials: { steps, last, current } }) {
    // An addon that failed to read a buffer goes on with what lay on its stack, so a longer one helps only by luck.
    const unread = String(failedQuestion(eventsOf(current))?.place);
    if (placesOf(last.args).some(({ path, value }) => value.kind === 'bytes' && String(path) === unread))
      return;
    const { kind, nearNull } = current.outcome.diagnosis;
    const isEmpty = nearNull === true && contentsOf(steps).values.some(isEmptyBuffer);
    if (!isEmpty && kind !== 'buffer-overrun') return;
    const value = (old: Value): Value =>
      old.kind === 'bytes' && (isEmpty ? isEmptyBuffer(old) : old.length < AMPLE_BYTES)
        ? { ...omit(old, 'backing'), length: AMPLE_BYTES }
        : old;
    yield {
      variants: [rewriteSteps(steps, { value })],
      // Another fault proves nothing: the buffer may be read as something else, or the object be unready.
      provedBy: isClean,
      advice: {
        cause: isEmpty
          ? 'It takes an empty or detached buffer, whose data is a null pointer.'
          : 'It takes a buffer that is too short for the call.',
        fix: 'Check the length of each buffer against what the call will read or write.',
        evidence: 'With long buffers, this fault does not occur.',
      },
      ...(isEmpty && { knownAs: 'empty buffer' }),
    };
  },
};

/** Rust's strings must be UTF-8, and the code that slices one panics wherever it happens to meet other bytes. */
export const notText: Experiment = {
  label: 'bytes that are not UTF-8',
  *hypotheses({ trials: { steps, current } }) {
    const { kind, message } = current.outcome.diagnosis;
    if (kind !== 'panic' || !OF_STRINGS.test(message)) return;
    const value = (old: Value): Value =>
      old.kind === 'bytes' && !isUtf8(contentOf(old))
        ? withContent(old, Buffer.from(contentOf(old).toString()))
        : old;
    yield {
      variants: [rewriteSteps(steps, { value })],
      provedBy: isClean,
      advice: {
        cause: 'It takes a buffer for a string without checking that it holds UTF-8.',
        fix: 'Convert it with `str::from_utf8` in place of `from_utf8_unchecked`, and return the error.',
        evidence: 'With its invalid bytes replaced, this fault does not occur.',
      },
    };
  },
};

const isNear = (address: bigint, base: bigint) => address >= base && address < base + NULL_PAGES;

/** What C code gets that reads the value as an integer, converting it if it must. */
function asInteger(value: Value | undefined): bigint {
  if (value?.kind === 'bigint') return BigInt(value.value);
  if (value?.kind === 'object') return asInteger(coercedValue(value));
  if (value?.kind === 'proxy') return asInteger(value.target);
  if (value?.kind === 'array') return value.items.length === 1 ? asInteger(value.items[0]) : 0n;
  const number = value && 'value' in value ? Math.trunc(Number(value.value)) : 0;
  return Number.isFinite(number) ? BigInt(number) : 0n;
}

const mayBeAddress = (value: Value, address: bigint) =>
  value.kind === 'ref' || [32, 64].some((bits) => isNear(address, BigInt.asUintN(bits, asInteger(value))));

const isNumeric = ({ kind }: Value) => kind === 'number' || kind === 'bigint';

export const rawAddress: Experiment = {
  label: 'a number that is used as an address',
  *hypotheses({ trials: { steps, last, current }, view: { isTarget } }) {
    const { diagnosis, exit } = current.outcome;
    const address = exit.record?.address;
    // An offset into a buffer that is null moves the fault just as an address would.
    if (
      diagnosis.kind !== 'segfault' ||
      address === undefined ||
      contentsOf(steps).values.some(isEmptyBuffer)
    )
      return;
    // An argument that is left out reads as zero.
    const candidates = placesOf([...last.args, UNDEFINED])
      .filter(({ value }) => mayBeAddress(value, address))
      .sort((one, other) => Number(isNumeric(other.value)) - Number(isNumeric(one.value)));
    for (const { spot, value } of candidates.slice(0, MOST_NUMBERS)) {
      const marked: Value =
        value.kind === 'bigint' ? { kind: 'bigint', value: String(UNMAPPED) } : numberValue(Number(UNMAPPED));
      yield {
        variants: [withValue(steps, last, spot, marked)],
        provedBy: ({ outcome }) =>
          outcome?.exit.record?.signal === 'SIGSEGV' &&
          isNear(outcome.exit.record.address, UNMAPPED) &&
          // An address that is optional may strike before another fault does.
          (isNumeric(value) || functionOf(outcome.exit, isTarget) === functionOf(exit, isTarget)),
        advice: {
          cause: 'A number from JavaScript is used as an address.',
          fix: 'Refuse the call, or take a handle in place of the number. If it is by design, mark the entry `unsafe` in the config file.',
          evidence: 'With another number, the fault is at that address.',
        },
        knownAs: 'raw address',
      };
    }
  },
};

/** The positions in the last call at which another value, one that the entry has accepted, is accepted again. */
export async function findTellingArguments(trials: Trials, knowledge: Knowledge): Promise<number[]> {
  const { steps, last } = trials;
  const known = knowledge.entry(last.entry);
  const telling: number[] = [];
  for (const [position, given] of last.args.entries()) {
    const other = acceptedAt(known, position).find(
      (value) => familyOf(value) === familyOf(given) && JSON.stringify(value) !== JSON.stringify(given),
    );
    if (!other || familyOf(given) === 'function') continue;
    if ((await trials.try(withValue(steps, last, [position], other))).result === 'accepted')
      telling.push(position);
  }
  return telling;
}
