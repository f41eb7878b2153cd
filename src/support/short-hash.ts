import { createHash } from 'node:crypto';

/** Ids and keys that users store are made with this, so it must never change. */
export const shortHash = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);
