import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';

/** No header table is this large; a damaged file may claim any size. */
const LARGEST_READ = 64 * 2 ** 20;
const MAGIC = '\x7fELF';

/** Part of a file. What lies outside it reads as zeros, so damage cannot throw. */
export class Chunk {
  constructor(
    readonly bytes: Buffer,
    private readonly wide: boolean,
    private readonly little: boolean,
  ) {}

  uint(at: number, width: 1 | 2 | 4): number {
    if (at + width > this.bytes.length) return 0;
    return this.little ? this.bytes.readUIntLE(at, width) : this.bytes.readUIntBE(at, width);
  }

  /** An address-sized field, given its offset in the 32-bit and in the 64-bit layout. */
  word(at32: number, at64: number): number {
    if (!this.wide) return this.uint(at32, 4);
    const [first, second] = [this.uint(at64, 4), this.uint(at64 + 4, 4)];
    return this.little ? second * 2 ** 32 + first : first * 2 ** 32 + second;
  }

  /** A NUL-terminated string, cut at PATH_MAX. */
  text(at: number): string {
    const bytes = this.bytes.subarray(at, at + 4096);
    const end = bytes.indexOf(0);
    return bytes.toString('utf8', 0, end < 0 ? undefined : end);
  }

  records(size: number): Chunk[] {
    return Array.from(
      { length: Math.floor(this.bytes.length / size) },
      (_, index) => new Chunk(this.bytes.subarray(index * size, (index + 1) * size), this.wide, this.little),
    );
  }
}

export interface ElfFile {
  size: number;
  wide: boolean;
  /** Shorter than asked for where the file ends. */
  read: (offset: number, length: number) => Chunk;
}

/** Undefined when the file cannot be read or is not ELF. */
export function withElfFile<T>(path: string, use: (file: ElfFile) => T): T | undefined {
  let descriptor: number;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch {
    return undefined;
  }
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return undefined;
    const bytesAt = (offset: number, length: number): Buffer => {
      const bytes = Buffer.alloc(Math.max(0, Math.min(length, stats.size - offset, LARGEST_READ)));
      if (bytes.length > 0) readSync(descriptor, bytes, 0, bytes.length, offset);
      return bytes;
    };
    const identity = bytesAt(0, 6);
    if (identity.toString('latin1', 0, 4) !== MAGIC) return undefined;
    const wide = identity[4] === 2;
    const little = identity[5] !== 2;
    const read = (offset: number, length: number) => new Chunk(bytesAt(offset, length), wide, little);
    return use({ size: stats.size, wide, read });
  } finally {
    closeSync(descriptor);
  }
}
