// A mask stands in a string or in bytes for the value of a variable, or for a part of it: `[env:KEY#1a2b]`.
// A child and a script fill it in. Its last digits are a checksum of the rest, so a mutant of it is plain text.
import { runInThisContext } from 'node:vm';
import type { Value } from './value.js';

/** The ways in which a value turns up. Each is code over the value `$`, since a script must do as a child does. */
export const FORMS = {
  '': { code: '$' },
  hex: { code: "Buffer.from($).toString('hex')" },
  base64: { code: "Buffer.from($).toString('base64')" },
  // As the end of a longer text, such as `user:password`, whose start shifts the groups of three bytes.
  base64a: { code: "Buffer.from(':' + $).toString('base64')" },
  base64b: { code: "Buffer.from('::' + $).toString('base64')" },
  url: { code: 'encodeURIComponent($)' },
  unurl: { code: 'decodeURIComponent($)' },
  password: { code: 'decodeURIComponent(new URL($).password)' },
  unhex: { code: "Buffer.from($, 'hex')", isBytes: true },
  unbase64: { code: "Buffer.from($, 'base64')", isBytes: true },
  utf16: { code: "Buffer.from($, 'utf16le')", isBytes: true },
} as const satisfies Record<string, { code: string; isBytes?: true }>;

export type Form = keyof typeof FORMS;

export interface Mask {
  name: string;
  form: Form;
  /** In a string its characters, and in bytes its bytes. Absent for the whole. */
  range?: [start: number, end: number];
}

const START = '[env:';
const START_IN_HEX = Buffer.from(START).toString('hex');
const MASK = /\[env:(\w+)(?::([a-z]\w+))?(?::(\d+)-(\d+))?#[\da-f]{4}\]/g;

/** Users store masks, so this must never change. */
function checksumOf(body: string): string {
  const sum = [...body].reduce((before, character) => (before * 131 + character.charCodeAt(0)) % 65521, 0);
  return sum.toString(16).padStart(4, '0');
}

export function printMask({ name, form, range }: Mask): string {
  const body = [name, form, range?.join('-')].filter(Boolean).join(':');
  return `${START}${body}#${checksumOf(body)}]`;
}

export const mayHoldMask = (text: string): boolean => text.includes(START);
export const mayHoldMaskInHex = (hex: string): boolean => hex.includes(START_IN_HEX);

export const mayBeMasked = (value: Value): boolean =>
  value.kind === 'string' ? mayHoldMask(value.value) : value.kind === 'bytes' && mayHoldMaskInHex(value.fill);

/** The masks and the text between them. For bytes, give them as latin1. */
export function piecesOf(text: string): (string | Mask)[] {
  const pieces: (string | Mask)[] = [];
  let done = 0;
  for (const { 0: whole, 1: name, 2: form = '', 3: start, 4: end, index } of text.matchAll(MASK)) {
    const range: Mask['range'] = start === undefined ? undefined : [Number(start), Number(end)];
    const mask = { name: name!, form: form as Form, range };
    if (!Object.hasOwn(FORMS, form) || printMask(mask) !== whole) continue;
    pieces.push(text.slice(done, index), mask);
    done = index + whole.length;
  }
  return [...pieces, text.slice(done)].filter((piece) => piece !== '');
}

export const latin1Of = (hex: string): string => Buffer.from(hex, 'hex').toString('latin1');

type Converter = (value: string) => string | Buffer;
const converters: Partial<Record<Form, Converter>> = {};

/** Empty if the value has no such form, as one that is no URL has no password. */
export function inForm(value: string, form: Form): Buffer {
  try {
    const convert = (converters[form] ??= runInThisContext(`($) => ${FORMS[form].code}`) as Converter);
    return Buffer.from(convert(value));
  } catch {
    return Buffer.alloc(0);
  }
}

const contentOf = ({ name, form }: Mask) => inForm(process.env[name] ?? '', form);

export function unmaskText(text: string): string {
  if (!mayHoldMask(text)) return text;
  const filled = (mask: Mask) => String(contentOf(mask)).slice(...(mask.range ?? []));
  return piecesOf(text)
    .map((piece) => (typeof piece === 'string' ? piece : filled(piece)))
    .join('');
}

export function unmaskHex(hex: string): string {
  if (!mayHoldMaskInHex(hex)) return hex;
  const parts = piecesOf(latin1Of(hex)).map((piece) =>
    typeof piece === 'string'
      ? Buffer.from(piece, 'latin1')
      : contentOf(piece).subarray(...(piece.range ?? [])),
  );
  return Buffer.concat(parts).toString('hex');
}
