/** Bytes that are edited in place, so that making a mutant allocates nothing. What does not fit is cut off. */
export class Mutant {
  readonly bytes: Buffer;
  length = 0;
  /** A binary format keeps what matters in its first bytes, and a text does not. */
  favoursStart = true;

  constructor(capacity: number) {
    this.bytes = Buffer.alloc(capacity);
  }

  get content(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  load(source: Uint8Array | string): void {
    this.length = 0;
    if (typeof source === 'string') this.length = this.bytes.write(source);
    else this.replace(0, 0, source);
  }

  /** Makes room for `count` bytes in place of `removed` ones, and gives how many fit. */
  open(at: number, removed: number, count: number): number {
    const { bytes, length } = this;
    const fitting = Math.min(count, bytes.length - at);
    const tail = Math.min(at + removed, length);
    if (tail < length && tail !== at + fitting) bytes.copyWithin(at + fitting, tail, length);
    this.length = Math.min(bytes.length, at + fitting + length - tail);
    return fitting;
  }

  /** `piece` must not be a view of these bytes. */
  replace(at: number, removed: number, piece: Uint8Array): void {
    const count = this.open(at, removed, piece.length);
    this.bytes.set(count < piece.length ? piece.subarray(0, count) : piece, at);
  }

  fill(at: number, removed: number, count: number, byte: number): void {
    const { bytes } = this;
    for (let left = this.open(at, removed, count); left-- > 0;) bytes[at + left] = byte;
  }
}
