import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { StartWatcher } from '../protocol/watcher.js';

const require = createRequire(import.meta.url);

/** The child halves of those of the checks that have one. scripts/bundle.mjs makes a file of each. */
export function loadWatchers(checks: string[]): StartWatcher[] {
  return checks
    .map((name) => fileURLToPath(new URL(`../bundled/check-${name}.cjs`, import.meta.url)))
    .filter(existsSync)
    .map((file) => (require(file) as { start: StartWatcher }).start);
}
