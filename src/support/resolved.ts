import { createRequire } from 'node:module';
import { attempt } from './attempt.js';

/** What `require(request)` would load in the file `from`, if anything. */
export const resolved = (from: string, request: string): string | undefined =>
  attempt(() => createRequire(from).resolve(request));
