import type { Random } from '../../mutate/random.js';
import { wordsOf } from '../../support/name-words.js';

/** Distinct items, of which the latest count most: they come from the frontier of what has been reached. */
export class Vocabulary<Item> {
  private readonly items = new Map<string, Item>();

  constructor(private readonly most: number) {}

  add(items: Iterable<Item>): void {
    for (const item of items) {
      const key = typeof item === 'object' ? JSON.stringify(item) : String(item);
      if (this.items.has(key)) continue;
      this.items.set(key, item);
      if (this.items.size > this.most) this.items.delete(this.items.keys().next().value!);
    }
  }

  drawEvenly(count: number, random: Random): Item[] {
    return random.some([...this.items.values()], count);
  }

  draw(count: number, random: Random): Item[] {
    const all = [...this.items.values()];
    const latest = all.splice(-(count >> 1));
    return [...random.some(all, count - latest.length), ...latest];
  }
}

/** The exported constants whose names share most with the entry's, as `box_KEYBYTES` does with `box_open`. */
export function constantsNear(
  name: string,
  constants: ReadonlyMap<string, number | string>,
  count: number,
): (number | string)[] {
  const own = new Set(wordsOf(name));
  const scored = [...constants].map(([other, value]) => {
    const words = wordsOf(other);
    return { value, score: words.filter((word) => own.has(word)).length - words.length / 100 };
  });
  return scored
    .sort((one, other) => other.score - one.score)
    .slice(0, count)
    .map(({ value }) => value);
}
