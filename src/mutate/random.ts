import { mix } from '../support/hash.js';

/** A small, quick generator (Mulberry32) that can start anew for each program. */
export class Random {
  private readonly state = new Int32Array(1);

  constructor(seed = 0) {
    this.restart(seed, 0);
  }

  restart(seed: number, index: number): void {
    this.state[0] = mix(seed, index) ^ (mix(index, seed) << 7);
  }

  /** 30 random bits. */
  next(): number {
    const state = (this.state[0] = (this.state[0]! + 0x6d2b79f5) | 0);
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return (bits ^ (bits >>> 14)) >>> 2;
  }

  below(limit: number): number {
    return Math.floor((this.next() / 0x40000000) * limit);
  }

  chance(probability: number): boolean {
    return this.next() < probability * 0x40000000;
  }

  /** `items` must not be empty. */
  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]!;
  }

  weighted<Item extends { weight: number }>(items: readonly Item[]): Item | undefined {
    let total = 0;
    for (const item of items) total += item.weight;
    let left = (this.next() / 0x40000000) * total;
    return items.find((item) => (left -= item.weight) < 0);
  }

  /** Up to `count` of the items, in their order. */
  some<Item>(items: readonly Item[], count: number): Item[] {
    if (items.length <= count) return [...items];
    let wanted = count;
    return items.filter((_, at) => this.below(items.length - at) < wanted && wanted-- > 0);
  }
}
