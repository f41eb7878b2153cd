import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const BENCH = join(import.meta.dirname, '..');
export const ROOT = join(BENCH, '..');

export const benchAddon = (name) => join(BENCH, 'build/Release', `${name}.node`);

/** Something that the benchmark needs and this machine lacks. The message says how to get it. */
export class Missing extends Error {}

export async function inScratch(use) {
  const folder = mkdtempSync(join(tmpdir(), 'binding-fuzz-bench-'));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
