// Makes an accepted value deep or large, and keeps it well formed.
import type { Program } from '../program/program.js';
import { bytesIn, isContent, textIn } from '../program/text.js';
import { byteLength, VIEW_WIDTHS, type GrownValue, type Value } from '../program/value.js';
import { contentsOf } from '../program/walk.js';
import { standsAlone } from './recombine.js';

type Parts = (GrownValue & { form: 'string' })['parts'];

const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const TOKEN = /[()[\]{}]|<\/?[A-Za-z][^<>]*(?<!\/)>/g;
/** For a text that has no brackets of its own, since a parser may accept any text and report its errors. */
const COMMON_NESTS: Parts[] = [
  ['', '[', '', ']', ''],
  ['', '(', '1', ')', ''],
  ['', '<a>', '', '</a>', ''],
];
const MOST_NESTS = 3;
const LARGE_BYTES = 2 ** 22;
/** V8 makes no longer string, and arrays of more would take gigabytes. */
const LONGEST = { string: 2 ** 28, array: 2 ** 24 + 1, nesting: 2 ** 24 };

/** Where an opening and its closing bracket or tag start and end. */
interface Pair {
  open: [number, number];
  close: [number, number];
}

/** Inner pairs come before those around them. */
function pairsIn(text: string): Pair[] {
  const opened: { at: [number, number]; closer: string }[] = [];
  const pairs: Pair[] = [];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const at: [number, number] = [index, index + token.length];
    const closer = CLOSERS[token] ?? /^<([\w:.-]+)/.exec(token)?.[1]?.replace(/.*/, '</$&>');
    if (closer) opened.push({ at, closer });
    else if (opened.at(-1)?.closer === token) pairs.push({ open: opened.pop()!.at, close: at });
  }
  return pairs;
}

const cutAt = (text: string, ...ends: [number, number, number, number]): Parts =>
  [0, ...ends].map((start, at) => text.slice(start, ends[at])) as Parts;

/** What lies between a pair and one within it can be repeated. So can a pair itself, with the key before its value. */
function nestsOf(text: string): Parts[] {
  const pairs = pairsIn(text);
  const nests = pairs.flatMap(({ open, close }, at) => {
    const inner = pairs
      .slice(0, at)
      .findLast((one) => one.open[0] > open[0] && text[one.open[0]] === text[open[0]]);
    if (inner) return [cutAt(text, open[0], inner.open[0], inner.close[1], close[1])];
    const key = /^\s*"[^"]*"\s*:/.exec(text.slice(open[1], close[0]))?.[0];
    const whole = text.slice(open[0], close[1]);
    const around = cutAt(text, open[0], open[1], close[0], close[1]);
    return [key ? (around.with(1, around[1] + key).with(2, whole) as Parts) : around];
  });
  const own = [...new Map(nests.map((parts) => [parts[1] + parts[3], parts])).values()];
  return own.length > 0 ? own.slice(0, MOST_NESTS) : COMMON_NESTS;
}

function textOf(value: Value): { text: string; form: 'string' | 'Buffer' } | undefined {
  const bytes = isContent(value) && value.kind !== 'path' ? bytesIn(value) : undefined;
  // C stops at a zero, and what follows one is no part of the format.
  const text = bytes && textIn(bytes)?.split('\0')[0];
  const isBuffer = value.kind === 'bytes' && ['Buffer', 'Uint8Array'].includes(value.view);
  return text !== undefined && (isBuffer || value.kind === 'string')
    ? { text, form: isBuffer ? 'Buffer' : 'string' }
    : undefined;
}

export function deepened(value: Value, count: number): Value[] {
  if (value.kind === 'array' && standsAlone(value))
    return [{ kind: 'grown', form: 'nested', item: value, count }];
  if (value.kind === 'object' && standsAlone(value)) {
    const { fields } = value;
    const key = (fields.find((field) => field.value.kind === 'object') ?? fields[0])?.key ?? 'a';
    return [{ kind: 'grown', form: 'nested', item: value, key, count }];
  }
  const { text, form } = textOf(value) ?? {};
  return text === undefined || !form
    ? []
    : nestsOf(text)
        .filter((parts) => (parts[1] + parts[3]).length * count <= LONGEST.nesting)
        .map((parts) => ({ kind: 'grown', form, parts, count }));
}

/** `size` is in bytes, characters or elements. */
export function enlarged(value: Value, size: number): Value[] {
  if (value.kind === 'array') {
    const item = value.items.find(standsAlone);
    return item && size <= LONGEST.array ? [{ kind: 'grown', form: 'array', item, count: size }] : [];
  }
  const whole: Value[] =
    value.kind === 'bytes'
      ? [
          {
            kind: 'bytes',
            view: value.view,
            fill: value.fill,
            length: Math.ceil(size / VIEW_WIDTHS[value.view]),
          },
        ]
      : value.kind === 'string' && size <= LONGEST.string
        ? [{ kind: 'string', value: value.value || 'a', repeat: Math.ceil(size / (value.value.length || 1)) }]
        : [];
  const { text = '', form } = textOf(value) ?? {};
  const { open, close } = pairsIn(text).at(-1) ?? {};
  if (!form || !open || !close || close[0] === open[1] || size > LONGEST.string) return whole;
  // A document has one root, within which its parts may come again.
  const content = text.slice(open[1], close[0]);
  const part = /^\s*[[{]/.test(text) ? `${content},` : content;
  const parts: Parts = [text.slice(0, open[1]), part, content, '', text.slice(close[0])];
  return [{ kind: 'grown', form, parts, count: Math.ceil(size / part.length) }, ...whole];
}

export const isLarge = ({ steps }: Program): boolean =>
  contentsOf(steps).values.some(
    (value) =>
      value.kind === 'grown' ||
      (value.kind === 'bytes' && byteLength(value) >= LARGE_BYTES) ||
      (value.kind === 'string' && value.value.length * (value.repeat ?? 1) >= LARGE_BYTES),
  );
