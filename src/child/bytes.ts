import { byteLength, classOfView, VIEW_WIDTHS, type BytesValue } from '../program/value.js';

export const bufferOf = (bytes: unknown): ArrayBuffer =>
  (bytes as { buffer?: ArrayBuffer }).buffer ?? (bytes as ArrayBuffer);

/** Does just what the helper of a printed script does. A buffer that is detached already stays so. */
export function detach(view: unknown): void {
  const buffer = bufferOf(view);
  try {
    new Uint8Array(buffer);
  } catch {
    return;
  }
  if (buffer.byteLength > 0 || view !== buffer) structuredClone(buffer, { transfer: [buffer] });
}

export function makeBytes(value: BytesValue): ArrayBufferView | ArrayBufferLike {
  const { view, length, fill, backing } = value;
  const offset = view === 'ArrayBuffer' ? 0 : (value.offset ?? 0) * VIEW_WIDTHS[view];
  const total = offset + byteLength(value);
  const store =
    backing === 'shared'
      ? new SharedArrayBuffer(total)
      : new ArrayBuffer(total, backing === 'resizable' ? { maxByteLength: 2 * total + 16 } : undefined);
  if (fill !== '' && total > offset) Buffer.from(store).fill(fill, offset, total, 'hex');
  const made =
    view === 'ArrayBuffer'
      ? store
      : view === 'Buffer'
        ? Buffer.from(store, offset, length)
        : new (classOfView(view)!)(store, offset, length);
  if (backing === 'detached') detach(made);
  return made;
}
