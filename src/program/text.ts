// Text that travels as bytes: in a buffer, or in a file.
import { isUtf8 } from 'node:buffer';
import { byteLength, VIEW_WIDTHS, type BytesValue, type Value } from './value.js';

export type Content = Value & { kind: 'string' | 'bytes' | 'path' };

const CONTROLS = /[^\t\n\r -~\u00a0-\uffff]/g;
/** A text may have one control character in so many, since a mutant often has one. */
const CHARACTERS_PER_CONTROL = 16;

export const isContent = (value: Value): value is Content =>
  value.kind === 'string' || value.kind === 'bytes' || value.kind === 'path';

/** The text whose UTF-8 is exactly these bytes, if they read as one. */
export function textIn(bytes: Buffer): string | undefined {
  if (!isUtf8(bytes)) return undefined;
  const text = bytes.toString();
  return (text.match(CONTROLS)?.length ?? 0) * CHARACTERS_PER_CONTROL <= text.length ? text : undefined;
}

/** What the value holds, unless that is a repeated pattern or has wide elements. */
export function bytesIn(value: Content): Buffer | undefined {
  if (value.kind === 'string') return value.repeat === undefined ? Buffer.from(value.value) : undefined;
  if (value.kind === 'path')
    return value.content === undefined ? undefined : Buffer.from(value.content, 'hex');
  const isWhole = VIEW_WIDTHS[value.view] === 1 && value.fill.length >= 2 * byteLength(value);
  return isWhole ? Buffer.from(value.fill.slice(0, 2 * value.length), 'hex') : undefined;
}

/** The same sort of value, holding something else. */
export function withContent(value: Content, content: string | Uint8Array): Content {
  if (value.kind === 'string' && typeof content === 'string') return { kind: 'string', value: content };
  const bytes = Buffer.from(content);
  if (value.kind === 'string') return { kind: 'string', value: bytes.toString() };
  if (value.kind === 'path') return { ...value, content: bytes.toString('hex') };
  const view: BytesValue['view'] = VIEW_WIDTHS[value.view] === 1 ? value.view : 'Buffer';
  return { ...value, view, length: bytes.length, fill: bytes.toString('hex') };
}
