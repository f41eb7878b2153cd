// Landlock's rules do not hold on some file systems that a virtual machine shares with its host.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { ProbeFiles } from '../probe/locate.js';
import { isInside, isReadable } from '../../support/files.js';
import { UsageError } from '../../support/usage-error.js';

function fileSystemOf(path: string): string | undefined {
  const mounts = readFileSync('/proc/self/mounts', 'utf8')
    .split('\n')
    .map((line) => line.split(' '))
    .map(([, folder = '', type]) => ({ folder: folder.replaceAll('\\040', ' '), type }))
    .filter(({ folder }) => folder !== '' && isInside(folder, path));
  return mounts.sort((one, other) => one.folder.length - other.folder.length).at(-1)?.type;
}

/** Throws if the user can read `path`, and a confined process that is allowed to cannot. */
export function requireConfinedAccess({ launcher }: ProbeFiles, path: string): void {
  if (spawnSync(launcher, ['--check-read', path], { env: {} }).status !== 1 || !isReadable(path)) return;
  throw new UsageError(
    `The sandbox cannot open ${path}, because Landlock's rules do not hold on its file system ` +
      `(${fileSystemOf(path)}). That happens on folders that Docker Desktop or WSL2 shares with the host. ` +
      'Copy the project to a Linux file system, such as your home folder there or a named volume, and run it from there.',
  );
}
