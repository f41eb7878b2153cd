// Buffers and strings.
import {
  byteLength,
  stringValue,
  VIEW_WIDTHS,
  VIEWS,
  type BytesValue,
  type Value,
  type View,
} from '../program/value.js';
import { hasWord } from '../support/name-words.js';
import { AWKWARD_STRINGS, BYTE_SIZES, DOCUMENTS, ENCODINGS, HUGE_SIZES, LARGE_SIZES } from './constants.js';
import { mutateDocument } from './documents.js';
import type { Draft } from './draft.js';
import { mutateBytes } from './mutators/mutate-bytes.js';
import type { ByteHelp } from './mutators/mutator.js';
import { relatedNumber } from './numbers.js';
import type { Random } from './random.js';
import type { Dictionary } from './slice.js';

const ALL_VIEWS = Object.keys(VIEW_WIDTHS) as View[];
const COMMON_VIEWS: View[] = [
  'Uint8Array',
  'ArrayBuffer',
  'Float32Array',
  'Float64Array',
  'Uint32Array',
  'Uint8ClampedArray',
];
const BACKINGS = ['shared', 'detached', 'resizable'] as const;
const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
const LONGEST_EDITED = 65536;
const MOST_PATTERN_BYTES = 8;
const LARGEST_ODD_SIZE = 4095;
/** A document is hard to come by again, so it is seldom given up for a new value. */
const KEPT_DOCUMENT_SHARE = 0.9;
const namesPath = hasWord(/(out|tmp|temp|log|db)?(path|file|dir|directory|location)(name|path)?s?/);

export function drawSize(draft: Draft, known?: number[]): number {
  const { random } = draft;
  const roll = random.below(100);
  if (known?.length && roll < 70)
    return Math.max(0, random.pick(known) + (roll < 60 ? 0 : random.below(3) - 1));
  if (draft.rarely(0.3)) return random.pick(HUGE_SIZES);
  if (roll < 10) return 0;
  if (roll < 38) return 1 + random.below(16);
  if (roll < 70) return random.pick(BYTE_SIZES);
  if (roll < 75) return random.pick(LARGE_SIZES);
  // A loop that takes several elements at a time has a tail at any odd size.
  if (roll < 76) return 2 * random.below(LARGEST_ODD_SIZE / 2) + 1;
  const { numbers } = draft.brief.dictionary;
  const size = roll < 86 && numbers.length > 0 ? random.pick(numbers) : relatedNumber(draft);
  return size !== undefined && Number.isInteger(size) && size >= 0 && size <= 16384
    ? size
    : random.below(100);
}

function drawFill({ random, brief }: Draft, bytes: number): string {
  const roll = random.below(20);
  if (roll < 6 || bytes === 0) return '';
  if (roll < 10) return roll < 8 ? 'ff' : '01';
  if (roll < 12) return HEX[random.below(256)]!;
  if (roll < 14 && brief.dictionary.tokens.length > 0) return random.pick(brief.dictionary.tokens);
  let fill = '';
  for (let left = Math.min(bytes, roll < 18 ? 5 : 32); left > 0; left--) fill += HEX[random.below(256)]!;
  return fill;
}

/** Other bytes of the same size: a new pattern, or the old content with one byte changed. */
export function refilled(old: BytesValue, random: Random): BytesValue {
  const byte = () => HEX[random.below(256)]!;
  if (old.fill.length < 2 * MOST_PATTERN_BYTES || random.chance(0.2))
    return { ...old, fill: Array.from({ length: 1 + random.below(MOST_PATTERN_BYTES) }, byte).join('') };
  const at = 2 * random.below(old.fill.length / 2);
  return { ...old, fill: old.fill.slice(0, at) + byte() + old.fill.slice(at + 2) };
}

function given(draft: Draft, kind: 'bytes' | 'string', sizes?: number[]): Value | undefined {
  const { data } = draft.brief.dictionary;
  const fitting = data.filter(
    (value) => value.kind === kind && (!sizes?.length || sizes.includes((value as BytesValue).length)),
  );
  return fitting.length > 0 ? draft.random.pick(fitting) : undefined;
}

export const textBytes = (text: string): BytesValue => {
  const bytes = Buffer.from(text);
  return { kind: 'bytes', view: 'Buffer', length: bytes.length, fill: bytes.toString('hex') };
};

export function drawBytes(draft: Draft, wanted?: View, sizes?: number[]): Value {
  const { random } = draft;
  const roll = random.below(100);
  if (roll < (sizes?.length ? 50 : 15) && (wanted === undefined || VIEW_WIDTHS[wanted] === 1)) {
    const known = given(draft, 'bytes', sizes);
    if (known) return known;
  }
  if (roll >= 97 && wanted === undefined) return textBytes(random.pick(DOCUMENTS));
  const drawn = random.chance(0.85)
    ? (wanted ?? 'Buffer')
    : random.pick(random.chance(0.6) ? COMMON_VIEWS : ALL_VIEWS);
  // The draws are the same on every Node, since a slice may run on one and be rebuilt on another.
  const view = VIEWS.includes(drawn) ? drawn : 'Uint16Array';
  const length = drawSize(draft, sizes);
  const bytes: BytesValue = {
    kind: 'bytes',
    view,
    length,
    fill: drawFill(draft, length * VIEW_WIDTHS[view]),
  };
  if (random.chance(0.04)) bytes.offset = 1 + random.below(9);
  if (draft.rarely(4)) bytes.backing = random.pick(BACKINGS);
  return bytes;
}

export function drawString(draft: Draft, name = ''): Value {
  const { random } = draft;
  const { words, pool } = draft.brief.dictionary;
  const roll = random.below(100);
  if (name !== '' && roll < 60 && namesPath(name)) return drawPath(draft);
  if (name !== '' && roll < 50 && /encoding/i.test(name)) return stringValue(random.pick(ENCODINGS));
  if (draft.rarely(6)) return drawPath(draft);
  if (draft.rarely(0.5))
    return { kind: 'string', value: random.pick(['a', '€', '(']), repeat: random.pick(HUGE_SIZES) };
  if (roll < 12) return stringValue('');
  if (roll < 45 && words.length > 0) return stringValue(random.pick(words));
  if (roll < 55) return stringValue(random.pick(['a', 'abc', 'key']));
  if (roll < 63) return given(draft, 'string') ?? stringValue('b');
  if (roll < 73) return stringValue(random.pick(DOCUMENTS));
  if (roll < 77) return stringValue(random.pick(ENCODINGS));
  if (roll < 85) return stringValue(random.pick(AWKWARD_STRINGS));
  if (roll < 92 || pool.strings.length === 0)
    return { kind: 'string', value: random.pick(['a', '1', 'é']), repeat: drawSize(draft) };
  return stringValue(random.pick(pool.strings));
}

function drawPath(draft: Draft): Value {
  const name = draft.random.pick(['data', 'data', 'other.bin']);
  if (draft.random.chance(0.7)) return { kind: 'path', name };
  return { kind: 'path', name, content: hexOf(contentOf(drawBytes(draft) as BytesValue)) };
}

const hexOf = (bytes: Uint8Array) =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('hex');

export function contentOf(value: BytesValue): Buffer {
  const length = Math.min(byteLength(value), LONGEST_EDITED);
  return value.fill === '' ? Buffer.alloc(length) : Buffer.allocUnsafe(length).fill(value.fill, 'hex');
}

const aids = new WeakMap<Dictionary, ByteHelp>();

export function byteHelpFrom(dictionary: Dictionary): ByteHelp {
  const decode = (hex: string) => Buffer.from(hex, 'hex');
  if (!aids.has(dictionary)) {
    aids.set(dictionary, {
      tokens: dictionary.tokens.map(decode),
      numbers: dictionary.numbers,
      comparisons: dictionary.comparisons.map(([one, other]) => [decode(one), decode(other)]),
      others: dictionary.data.flatMap((value) => (value.kind === 'bytes' ? [contentOf(value)] : [])),
    });
  }
  return aids.get(dictionary)!;
}

const edit = ({ random, brief }: Draft, bytes: Uint8Array) =>
  mutateBytes(bytes, random, byteHelpFrom(brief.dictionary));

export function retuneBytes(draft: Draft, old: BytesValue, view?: View, sizes?: number[]): Value {
  const mutant = mutateDocument(draft, old);
  if (mutant && draft.random.chance(KEPT_DOCUMENT_SHARE)) return mutant;
  const roll = draft.random.below(10);
  if (roll < 2) return drawBytes(draft, view ?? old.view, sizes);
  if (roll < 5)
    return { ...old, length: drawSize(draft, draft.random.chance(0.3) ? [old.length] : undefined) };
  if (roll < 6) return { ...old, fill: drawFill(draft, byteLength(old)) };
  const edited = edit(draft, contentOf(old));
  return { ...old, length: Math.floor(edited.length / VIEW_WIDTHS[old.view]), fill: hexOf(edited) };
}

export function retuneText(draft: Draft, old: Value & { kind: 'string' | 'path' }, name?: string): Value {
  const mutant = mutateDocument(draft, old);
  if (mutant && draft.random.chance(KEPT_DOCUMENT_SHARE)) return mutant;
  if (draft.random.chance(0.6)) return drawString(draft, name);
  if (old.kind === 'path')
    return { ...old, content: hexOf(edit(draft, Buffer.from(old.content ?? '', 'hex'))) };
  return stringValue(Buffer.from(edit(draft, Buffer.from(old.value))).toString());
}
