import { classOfView, VIEW_WIDTHS, type View } from '../../../program/value.js';

export type Bytes = ArrayBuffer | ArrayBufferView;

interface ViewKind {
  /** Its place in `VIEW_WIDTHS`, which is how a crash record names it. */
  code: number;
  width: number;
  over: (buffer: ArrayBuffer, offset: number, length: number) => Bytes;
}

function maker(view: View): ViewKind['over'] {
  if (view === 'ArrayBuffer') return (buffer) => buffer;
  if (view === 'Buffer') return (buffer, offset, length) => Buffer.from(buffer, offset, length);
  const type = classOfView(view)!;
  return (buffer, offset, length) => new type(buffer, offset, length);
}

export const VIEW_KINDS = Object.fromEntries(
  Object.entries(VIEW_WIDTHS).map(([view, width], code) => [
    view,
    { code, width, over: maker(view as View) },
  ]),
) as Record<View, ViewKind>;

/** Up to here a loop is faster than a call into V8's runtime. */
const LOOP_BYTES = 64;

const nibble = (code: number) => (code & 15) + (code >> 6) * 9;

/** Repeats the bytes of `hex` from `start` to the end of `memory`. */
export function fillFrom(memory: Uint8Array, start: number, hex: string): void {
  const end = memory.length;
  const period = hex.length >> 1;
  if (period === 0) {
    if (end - start > LOOP_BYTES) memory.fill(0, start);
    else for (let at = start; at < end; at++) memory[at] = 0;
    return;
  }
  let at = start;
  for (let digit = 0; digit < period * 2 && at < end; digit += 2)
    memory[at++] = (nibble(hex.charCodeAt(digit)) << 4) | nibble(hex.charCodeAt(digit + 1));
  if (end - at <= LOOP_BYTES) for (; at < end; at++) memory[at] = memory[at - period]!;
  else for (; at < end; at += at - start) memory.copyWithin(at, start, at);
}
