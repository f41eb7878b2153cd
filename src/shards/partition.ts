import { createHash } from 'node:crypto';

/** `index` counts from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** The reason of an entry that another shard fuzzes. */
export const OTHER_SHARD = '--shard';

/** By the name alone: shards agree without talking, and an entry stays with its corpus as others come and go. */
export function shardOf(entryName: string, count: number): number {
  return (createHash('sha256').update(entryName).digest().readUIntBE(0, 6) % count) + 1;
}

export function inShard(entryName: string, shard: Shard | undefined): boolean {
  return !shard || shardOf(entryName, shard.count) === shard.index;
}
