// The one folder that children may write.
import { isUtf8 } from 'node:buffer';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../support/usage-error.js';

/** What one child's files may take. */
export const MOST_SCRATCH_BYTES = 2 ** 30;
const IN_MEMORY = '/dev/shm';

/** A child may have made folders that even their owner cannot enter. */
function remove(path: string): void {
  try {
    fs.rmSync(path, { recursive: true, force: true });
  } catch {
    try {
      // A link may lead out of the folder.
      if (!fs.lstatSync(path).isDirectory()) return;
      fs.chmodSync(path, 0o700);
      for (const name of fs.readdirSync(path)) remove(join(path, name));
      fs.rmSync(path, { recursive: true, force: true });
    } catch {
      // What cannot be removed only takes up room.
    }
  }
}

function removeQuietly(path: Buffer): void {
  try {
    fs.rmSync(path, { recursive: true, force: true });
  } catch {
    // As above.
  }
}

const LEAST_ROOM = 2 ** 20;

export interface ScratchRoot {
  path: string;
  close(): void;
}

/** Databases sync their files, and on a disk each such call takes milliseconds. */
function memoryFolder(bytes: number): string | undefined {
  try {
    fs.accessSync(IN_MEMORY, fs.constants.W_OK);
    const { bavail, bsize } = fs.statfsSync(IN_MEMORY);
    // A package may unpack a library into its temporary folder and load it.
    const mount = fs
      .readFileSync('/proc/self/mounts', 'utf8')
      .split('\n')
      .findLast((line) => line.includes(` ${IN_MEMORY} `));
    return Math.min(bavail * bsize, process.constrainedMemory() || Infinity) >= bytes &&
      !mount?.includes('noexec')
      ? IN_MEMORY
      : undefined;
  } catch {
    return undefined;
  }
}

/** It is in memory if that has ample room for so many `children`. */
export function openScratchRoot(children?: number): ScratchRoot {
  // A TMPDIR that does not exist is a mistake, and is told on every machine alike.
  const inMemory = children && fs.existsSync(tmpdir()) && memoryFolder(2 * children * MOST_SCRATCH_BYTES);
  const parent = inMemory || tmpdir();
  let path: string;
  try {
    const { bavail, bsize, blocks } = fs.statfsSync(parent);
    if (blocks > 0 && bavail * bsize < LEAST_ROOM) throw new Error(`${parent} is full`);
    path = fs.realpathSync(fs.mkdtempSync(join(parent, 'binding-fuzz-')));
  } catch (error) {
    throw new UsageError(
      `Cannot make a scratch folder (${(error as Error).message}). Set TMPDIR to a writable folder that has room.`,
    );
  }
  // Its input closes when this process ends, even by SIGKILL.
  const sweeper = spawn('/bin/sh', ['-c', 'read line || { sleep 1; rm -rf "$0"; }', path], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    env: { PATH: '/usr/bin:/bin' },
  });
  sweeper.on('error', () => undefined).unref();
  sweeper.stdin.on('error', () => undefined);
  return {
    path,
    close() {
      remove(path);
      sweeper.stdin.end('\n');
    },
  };
}

function namesIn(folder: string): Buffer[] {
  try {
    return fs.readdirSync(folder, 'buffer');
  } catch {
    // An unconfined child has removed it, or taken its rights away.
    fs.mkdirSync(folder, { recursive: true });
    fs.chmodSync(folder, 0o700);
    return fs.readdirSync(folder, 'buffer');
  }
}

/** True if there was anything to remove. */
export function emptyFolder(folder: string, kept: ReadonlySet<string>): boolean {
  const names = namesIn(folder).filter((name) => !kept.has(name.toString()));
  for (const name of names) {
    // A name that is not UTF-8 cannot be held in a string.
    if (isUtf8(name)) remove(join(folder, name.toString()));
    else removeQuietly(Buffer.concat([Buffer.from(`${folder}/`), name]));
  }
  return names.length > 0;
}

/** What the folder's files take on disk, counting no further than `limit`. */
export function diskUse(folder: string | Buffer, limit: number): number {
  const FILE_OVERHEAD = 4096;
  let used = 0;
  try {
    for (const name of fs.readdirSync(folder, 'buffer')) {
      const path = Buffer.concat([Buffer.from(folder), Buffer.from('/'), name]);
      const stats = fs.lstatSync(path);
      used += FILE_OVERHEAD + (stats.isDirectory() ? diskUse(path, limit - used) : stats.blocks * 512);
      if (used > limit) break;
    }
  } catch {
    // The child is changing it as we look.
  }
  return used;
}
