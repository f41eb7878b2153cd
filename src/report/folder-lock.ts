import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { resolve } from 'node:path';
import { makeFolder } from '../support/make-folder.js';
import { UsageError } from '../support/usage-error.js';
import { keepOutOfGit } from './folder-ignore.js';

/** What flock(1) gives when another holds the lock. */
const TAKEN = 1;

/**
 * Makes an output folder, and keeps other runs out of it until the function that it gives is called. Node has no
 * `flock`, but the program of that name locks a descriptor of ours, which the kernel frees however this process ends.
 */
export function lockFolder(dir: string): () => void {
  const root = resolve(dir);
  let descriptor: number;
  try {
    makeFolder(root);
    // The log is written even by a run that never gets to its report.
    keepOutOfGit(root);
    descriptor = openSync(root, 'r');
  } catch {
    // Writing the report will fail too, and say why.
    return () => undefined;
  }
  const { status, stderr } = spawnSync('flock', ['-n', '3'], {
    stdio: ['ignore', 'ignore', 'pipe', descriptor],
  });
  if (status !== TAKEN || stderr.length > 0) return () => closeSync(descriptor);
  closeSync(descriptor);
  throw new UsageError(
    `Another run is writing to ${root}. Wait for it, or choose another folder with --out.`,
  );
}
