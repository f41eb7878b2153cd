// A document is a string, buffer or file with structure: a text of several tokens, or a file of a known binary format.
import { outlineOf, type Outline } from '../program/outline.js';
import { changePlace, placesOf, type Spot } from '../program/places.js';
import type { Call } from '../program/program.js';
import { bytesIn, isContent, textIn, withContent, type Content } from '../program/text.js';
import type { Value } from '../program/value.js';
import type { Draft } from './draft.js';
import { containerOf, type Container } from './mutators/containers.js';
import { LONGEST_MUTANT, mutateBytes } from './mutators/mutate-bytes.js';
import { mutateContainer } from './mutators/mutate-container.js';
import { mutateText } from './mutators/mutate-text.js';
import type { ByteHelp } from './mutators/mutator.js';
import type { TextHelp } from './mutators/text-edits.js';
import type { Random } from './random.js';
import type { Dictionary } from './slice.js';
import { Kin } from './mutators/kin.js';

type Document = { bytes: Buffer } & ({ container: Container } | { text: string; outline: () => Outline });

interface Help {
  /** The entry's own documents. */
  earlier: Document[];
  text: TextHelp;
  bytes: ByteHelp;
}

const SHORTEST = 6;
const SHORT = 256;
const REMEMBERED = { count: 400, length: 1200 };
const STRUCTURE = /\w[^]{0,40}[ \n({[<]|[({[<][^]{0,40}\w/;
const WORD = /^[\w@:.-]{2,40}$/;
/** An entry keeps few seeds, so some mutants start from a document whose seed has gone. */
const EARLIER_SHARE = 0.35;
/** Byte mutators reach the lexer's errors, and put in the operands of comparisons. */
const BYTEWISE_SHARE = 0.08;

function read(value: Content): Document | undefined {
  const bytes = bytesIn(value);
  if (!bytes || bytes.length < SHORTEST || bytes.length > LONGEST_MUTANT) return undefined;
  const container = containerOf(bytes);
  if (container) return { bytes, container };
  const text = textIn(bytes);
  if (text === undefined || !STRUCTURE.test(text)) return undefined;
  let outline: Outline | undefined;
  return { bytes, text, outline: () => (outline ??= outlineOf(text)) };
}

const shorter = (one: Document, other: Document) =>
  other.bytes.length < one.bytes.length && one.bytes.length > SHORT ? other : one;

const documents = new WeakMap<Value, Document | undefined>();
/** Each slice brings the same documents as new values, and outlining one costs as much as several calls. */
const byContent = new Map<string, Document | undefined>();

function documentOf(value: Value): Document | undefined {
  if (!isContent(value)) return undefined;
  if (documents.has(value)) return documents.get(value);
  const key = JSON.stringify(value);
  const document = byContent.has(key) ? byContent.get(key) : read(value);
  if (byContent.size >= REMEMBERED.count) byContent.clear();
  if (key.length <= REMEMBERED.length) byContent.set(key, document);
  documents.set(value, document);
  return document;
}

export const isDocument = (value: Value): value is Content => isContent(value) && read(value) !== undefined;

const helps = new WeakMap<Dictionary, Help>();

function helpFrom(dictionary: Dictionary): Help {
  const known = helps.get(dictionary);
  if (known) return known;
  const decode = (hex: string) => Buffer.from(hex, 'hex');
  const { numbers } = dictionary;
  const earlier = (dictionary.documents ?? []).flatMap((value) => documentOf(value) ?? []);
  const others = [...earlier, ...dictionary.data.flatMap((value) => documentOf(value) ?? []).slice(-8)];
  const tokens = dictionary.tokens.map(decode);
  let kin: Kin | undefined;
  const help: Help = {
    earlier,
    text: {
      words: [...dictionary.words, ...tokens.map(String).filter((token) => WORD.test(token))],
      numbers,
      others: others.flatMap((other) => ('outline' in other ? other.outline : [])),
      kin: () => (kin ??= new Kin(others.flatMap((other) => ('outline' in other ? other.text : [])))),
    },
    bytes: {
      tokens,
      numbers,
      comparisons: dictionary.comparisons.map(([one, other]) => [decode(one), decode(other)]),
      others: others.map(({ bytes }) => bytes),
    },
  };
  helps.set(dictionary, help);
  return help;
}

/** Gives, at each call, the content of one of a document's mutants. */
export type DocumentMutator = (random: Random) => Uint8Array | string;

/** Its mutants keep most of the structure. Undefined if `old` is no document, or if formats are turned off. */
export function documentMutator(dictionary: Dictionary, old: Content): DocumentMutator | undefined {
  const own = dictionary.documents && documentOf(old);
  if (!own) return undefined;
  const help = helpFrom(dictionary);
  // A short document is quick to run, and a change to it is less often spoiled by another part.
  const earlierShare = Math.max(EARLIER_SHARE, 1 - SHORT / own.bytes.length);
  return (random) => {
    const earlier =
      help.earlier.length > 0 && random.chance(earlierShare)
        ? shorter(random.pick(help.earlier), random.pick(help.earlier))
        : own;
    const start = old.kind === 'string' && 'container' in earlier ? own : earlier;
    if (random.chance(BYTEWISE_SHARE)) return mutateBytes(start.bytes, random, help.bytes);
    if ('container' in start) return mutateContainer(start.bytes, start.container, random, help.bytes);
    return mutateText(start.outline(), random, help.text);
  };
}

export function mutateDocument({ random, brief }: Draft, old: Content): Value | undefined {
  const mutate = documentMutator(brief.dictionary, old);
  return mutate && withContent(old, mutate(random));
}

const documentPlaces = new WeakMap<Call, Spot[]>();
const DOCUMENT_SHARE = 0.6;

function placesOfDocuments(call: Call): Spot[] {
  const places =
    documentPlaces.get(call) ??
    placesOf(call.args).flatMap(({ spot, value }) => (documentOf(value) ? [spot] : []));
  documentPlaces.set(call, places);
  return places;
}

export const hasDocument = (call: Call): boolean => placesOfDocuments(call).length > 0;

/**
 * With the chance `share`, gives a seed's arguments with a mutant of one of its documents. A document has far more
 * to vary than the options beside it, and so needs more than an equal share.
 */
export function changeDocument(draft: Draft, call: Call, share = DOCUMENT_SHARE): Value[] | undefined {
  if (!draft.brief.dictionary.documents) return undefined;
  const places = placesOfDocuments(call);
  if (places.length === 0 || !draft.random.chance(share)) return undefined;
  const mutate = (old: Value) => (isContent(old) && mutateDocument(draft, old)) || old;
  return changePlace(call.args, draft.random.pick(places), mutate);
}
