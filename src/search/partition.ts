import { createHash } from 'node:crypto';
import { shortHash } from '../support/short-hash.js';

/** `index` counts from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** The reason of an entry that another shard fuzzes. */
export const OTHER_SHARD = '--shard';

function homeOf(name: string, count: number): number {
  return createHash('sha256').update(name).digest().readUIntBE(0, 6) % count;
}

/** Evens out the homes, moving few names, so that most entries stay with their corpus as others come and go. */
function deal(names: string[], count: number): Map<string, number> {
  const hands = Array.from({ length: count }, (): string[] => []);
  for (const name of names) hands[homeOf(name, count)]?.push(name);
  const fullestFirst = hands.toSorted((one, other) => other.length - one.length);
  const due = (rank: number) => Math.ceil((names.length - rank) / count);
  const spare = fullestFirst.flatMap((hand, rank) => hand.splice(due(rank)));
  fullestFirst.forEach((hand, rank) => hand.push(...spare.splice(0, due(rank) - hand.length)));
  return new Map(hands.flatMap((hand, at) => hand.map((name) => [name, at] as const)));
}

/** Shards with different plans would leave some entries to nobody. */
export const planOf = (listed: string[]): string => shortHash(...[...new Set(listed)].sort());

/**
 * Says which entries `shard` fuzzes. `listed` are the names to fuzz that every shard knows before its search;
 * they are shared out evenly. A name that is found later goes by its hash alone.
 */
export function partition(listed: string[], shard: Shard | undefined): (entryName: string) => boolean {
  if (!shard) return () => true;
  const dealt = deal([...new Set(listed)].sort(), shard.count);
  return (name) => (dealt.get(name) ?? homeOf(name, shard.count)) === shard.index - 1;
}
