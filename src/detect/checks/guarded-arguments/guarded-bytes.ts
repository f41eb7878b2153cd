import type { Side } from '../../../program/program.js';
import type { BytesValue } from '../../../program/value.js';
import type { MemoryProbe } from '../memory/probe.js';
import { type Bytes, fillFrom, VIEW_KINDS } from './views.js';

/** What Node's allocator gives an ArrayBuffer, and aligned vector loads rely on. */
const ALIGNMENT = 16;
const LABEL_WORDS = 6;
const LARGEST = 4 << 20;
/** A lease lies within these, which also makes its key a small integer. */
const LARGEST_KEPT = 1 << 16;
const LARGEST_KEPT_PREFIX = 1 << 8;
const MOST_KEPT = 2048;
const MOST_KEPT_BYTES = 16 << 20;
const MOST_KEPT_ALIKE = 8;
/** Keeps the check after each call short in a program that is repeated many times. */
const MOST_CHECKED = 64;

interface Lease {
  buffer: ArrayBuffer;
  memory: Uint8Array;
  slot: number;
  /** The program that had it last. */
  turn: number;
}

/**
 * `kept`: a later program gets a new view on the same ArrayBuffer, which needs no system call. An addon that
 * holds on to it sees other bytes, but its memory and canaries stay where they were.
 * `fresh`: the memory ends with the ArrayBuffer. `plain`: not guarded.
 */
export type Supply = 'kept' | 'fresh' | 'plain';

/** Makes the buffers that programs pass, each against a guard page. */
export class GuardedBytes {
  private readonly kept = new Map<number, Lease[]>();
  private readonly shared = new WeakSet<ArrayBuffer>();
  private keptCount = 0;
  private keptBytes = 0;
  private readonly checked = new Int32Array(MOST_CHECKED);
  private made = 0;
  private turn = 0;
  private supply: Supply = 'fresh';
  private exact = -1;

  constructor(
    private readonly probe: MemoryProbe,
    private readonly labels: Int32Array | undefined,
  ) {}

  begin(supply: Supply, exact: number): void {
    this.turn++;
    this.made = 0;
    this.supply = supply;
    this.exact = exact;
  }

  make(value: BytesValue, side: Side, argument: number): Bytes {
    const { code, width, over } = VIEW_KINDS[value.view];
    const isWhole = value.view === 'ArrayBuffer';
    const bytes = value.length * width;
    const prefix = isWhole ? 0 : (value.offset ?? 0) * width;
    const used = prefix + bytes;
    const { labels } = this;
    // An empty buffer has a null pointer in Node, and so it has here.
    if (labels && used > 0 && used <= LARGEST && this.supply !== 'plain') {
      // Padding in front moves the end of a view up to the page. It has no canaries: the addon may use all of
      // an ArrayBuffer that, without guards, is no larger than the view.
      const offset = side === 'after' && !isWhole ? prefix + (-used & (ALIGNMENT - 1)) : prefix;
      const size = offset + bytes;
      const lease =
        this.supply === 'kept' && !isWhole && size < LARGEST_KEPT && prefix < LARGEST_KEPT_PREFIX
          ? this.reuse(size, side, offset, prefix)
          : this.lease(size, side, offset, prefix);
      if (lease) {
        const label = lease.slot * LABEL_WORDS;
        labels[label] = argument;
        labels[label + 1] = code;
        labels[label + 2] = offset;
        labels[label + 3] = bytes;
        this.checked[this.made++ % MOST_CHECKED] = lease.slot;
        fillFrom(lease.memory, offset, value.fill);
        return over(lease.buffer, offset, value.length);
      }
    }
    const buffer = new ArrayBuffer(used);
    if (value.fill) fillFrom(new Uint8Array(buffer), prefix, value.fill);
    return over(buffer, prefix, value.length);
  }

  check(): void {
    for (let index = Math.min(this.made, MOST_CHECKED); index-- > 0;)
      this.probe.checkArgument(this.checked[index]!);
  }

  detach(buffer: ArrayBuffer): boolean {
    if (!this.labels || buffer.byteLength === 0) return false;
    this.check();
    // An earlier program may have left the addon a sound pointer into a kept buffer.
    return this.probe.detachGuarded(buffer, !this.shared.has(buffer));
  }

  private lease(size: number, side: Side, offset: number, prefix: number): Lease | undefined {
    const alignment = size === this.exact ? 1 : ALIGNMENT;
    const buffer = this.probe.guardedBuffer(size, alignment, side === 'before', offset, prefix);
    return (
      buffer && {
        buffer,
        memory: new Uint8Array(buffer),
        slot: this.probe.lastGuardedSlot(),
        turn: this.turn,
      }
    );
  }

  private reuse(size: number, side: Side, offset: number, prefix: number): Lease | undefined {
    // Without a prefix, views of 16 lengths fit one ArrayBuffer. With one, its place must stay the same.
    const padding = prefix > 0 ? offset - prefix : 0;
    const key =
      (((size * LARGEST_KEPT_PREFIX + prefix) * ALIGNMENT + padding) << 1) | (side === 'after' ? 1 : 0);
    let alike = this.kept.get(key) ?? [];
    for (const lease of alike) {
      if (lease.turn === this.turn || lease.memory.length === 0) continue;
      lease.turn = this.turn;
      return lease;
    }
    const lease = this.lease(size, side, offset, prefix);
    // One that has no length has been detached.
    alike = alike.filter(({ memory }) => memory.length > 0);
    if (!lease || alike.length >= MOST_KEPT_ALIKE) return lease;
    this.kept.set(key, [...alike, lease]);
    this.shared.add(lease.buffer);
    this.keptBytes += size;
    if (++this.keptCount > MOST_KEPT || this.keptBytes > MOST_KEPT_BYTES) {
      // Only the collector knows which of them the addon still holds.
      this.kept.clear();
      this.keptCount = this.keptBytes = 0;
    }
    return lease;
  }
}
