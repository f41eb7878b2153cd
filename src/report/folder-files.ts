// File operations inside the output folder. None of them follows a link out of it.
import fs from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { makeFolder } from '../support/make-folder.js';

const TEMPORARY = /^\.binding-fuzz-(\d+)\.tmp$/;
export const temporaryName = (pid: number | '*'): string => `.binding-fuzz-${pid}.tmp`;

function parentsOf(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === '.' ? [] : [...parentsOf(parent), parent];
}

/** What lies at `path`. `obstacle` names a part of it that is a link, or a file or folder of the wrong sort. */
export function inspect(root: string, path: string): { exists: boolean; obstacle?: string } {
  for (const part of [...parentsOf(path), path]) {
    const stats = fs.lstatSync(join(root, part), { throwIfNoEntry: false });
    if (!stats) return { exists: false };
    if (part === path ? !stats.isFile() : !stats.isDirectory()) return { exists: false, obstacle: part };
  }
  return { exists: true };
}

/** A reader sees the old content or the new, even if this process is killed. */
export function writeAtomically(root: string, path: string, content: string): void {
  const temporary = join(root, temporaryName(process.pid));
  makeFolder(dirname(join(root, path)));
  try {
    fs.writeFileSync(temporary, content, { flag: 'wx' });
    fs.renameSync(temporary, join(root, path));
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

export function writeIfAbsent(file: string, content: string): void {
  try {
    fs.writeFileSync(file, content, { flag: 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/** Removes a file, and the folders that this leaves empty. */
export function remove(root: string, path: string): void {
  fs.unlinkSync(join(root, path));
  for (const parent of parentsOf(path).reverse()) {
    try {
      fs.rmdirSync(join(root, parent));
    } catch {
      return;
    }
  }
}

/** Frees a name and keeps the file, as `name.edited`. */
export function setAside(root: string, path: string): void {
  let aside = join(root, `${path}.edited`);
  for (let count = 2; fs.lstatSync(aside, { throwIfNoEntry: false }); count++) {
    aside = join(root, `${path}.edited-${count}`);
  }
  fs.renameSync(join(root, path), aside);
}

/** Removes what a run that was killed in mid-write left behind. */
export function removeTemporaries(root: string): void {
  for (const name of fs.readdirSync(root)) {
    const pid = Number(TEMPORARY.exec(name)?.[1]);
    if (pid === process.pid || (pid > 0 && !fs.existsSync(`/proc/${pid}`))) fs.unlinkSync(join(root, name));
  }
}
