import { closeSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';
import type { Binary } from './binary.js';

// Mirrors native/coverage/coverage.h. The file is sparse: only what is written takes memory.
export const MOST_BINARIES = 128;
export const MOST_SLOTS = 1024;
export const PLAN_BYTES = 32 * 2 ** 20;
export const SLOT_BYTES = 128 * 2 ** 10;
const BINARY_BYTES = 512;
const SLOT_HITS = SLOT_BYTES / 8 - 1;
/** Each takes two orders: one arms it and one disarms it. */
export const MOST_BLOCKS = (PLAN_BYTES - MOST_BINARIES * BINARY_BYTES) / 16;

export interface Place {
  binary: number;
  address: number;
  /** The entry that was called last, by its place among the job's names. */
  entry: number;
}

/** The supervisor's end of the file: it appends orders to the plan, and reads each executor's ring of hits. */
export class SharedFile {
  readonly descriptor: number;
  private planEnd = MOST_BINARIES * BINARY_BYTES;
  private orders: number[] = [];
  private readonly counts = new Map<number, number>();

  constructor(path: string) {
    this.descriptor = openSync(path, 'w+', 0o600);
    ftruncateSync(this.descriptor, PLAN_BYTES + MOST_SLOTS * SLOT_BYTES);
  }

  describe(index: number, { identity, pages }: Binary): void {
    const ranges = Uint32Array.of(
      pages.start,
      pages.end,
      pages.fileOffset,
      pages.hiddenStart,
      pages.hiddenEnd,
    );
    // Children know the record by its identity, so that comes last.
    this.write(ranges, index * BINARY_BYTES + identity.byteLength);
    this.write(identity, index * BINARY_BYTES);
  }

  order(binary: number, address: number, action: 'arm' | 'disarm'): void {
    const arm = Number(action === 'arm');
    const seal = (Math.imul(address ^ (binary << 1) ^ arm, 0x9e3779b1) >>> 16) | 1;
    this.orders.push(address, binary | (arm << 8) | (seal << 16));
  }

  publish(): void {
    if (this.orders.length === 0) return;
    const words = Uint32Array.from(this.orders);
    this.write(words, this.planEnd);
    this.planEnd += words.byteLength;
    this.orders = [];
  }

  /** The executor's hits since the last call. The addon may have overwritten any of it. */
  takeHits(slot: number): Place[] {
    const start = PLAN_BYTES + slot * SLOT_BYTES;
    const [count = 0] = this.read(start, 1);
    const fresh = Math.min((count - (this.counts.get(slot) ?? 0)) >>> 0, SLOT_HITS);
    this.counts.set(slot, count);
    if (fresh === 0) return [];
    const ring = this.read(start + 8, Math.min(count, SLOT_HITS) * 2);
    return Array.from({ length: fresh }, (_, index) => {
      const slot = ((count - fresh + index) >>> 0) % SLOT_HITS;
      const packed = ring[slot * 2 + 1] ?? 0;
      return { address: ring[slot * 2] ?? 0, binary: packed & 0xffff, entry: packed >>> 16 };
    });
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private read(position: number, count: number): Uint32Array {
    const words = new Uint32Array(count);
    readSync(this.descriptor, words, 0, words.byteLength, position);
    return words;
  }

  private write(data: NodeJS.ArrayBufferView, position: number): void {
    for (let done = 0; done < data.byteLength;)
      done += writeSync(this.descriptor, data, done, data.byteLength - done, position + done);
  }
}
