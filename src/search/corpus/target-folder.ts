// Where a target's files lie in a corpus. Targets of one name share a folder, and each marks the names of its files.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createHash } from 'node:crypto';
import { writeIfAbsent } from '../../report/folder-files.js';
import { realPaths, relativePath, repositoryOf } from '../../support/files.js';
import { makeFolder } from '../../support/make-folder.js';
import { shortHash } from '../../support/short-hash.js';
import { enclosingPackage, peekManifest } from '../../target/manifest.js';
import type { Target } from '../../target/target.js';

export type CorpusTarget = Pick<Target, 'name' | 'path'>;

export function folderOfTarget(dir: string, { name }: CorpusTarget): string {
  const hash = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return resolve(dir, `${name.replace(/[^\w-]/g, '_').slice(0, 60)}-${hash}`);
}

/** Stands for the target's package and its place in the project, and so is the same in every checkout. */
export function markOf(dir: string, { path }: CorpusTarget): string {
  const home = enclosingPackage(path);
  const repository = repositoryOf(path);
  const beside = dirname(resolve(dir));
  const from = existsSync(join(repository, '.git')) ? repository : (realPaths(beside)[0] ?? beside);
  // What leads up to an installed package may hold its version.
  const place = relativePath(from, path).replace(/.*node_modules\//, '');
  return shortHash(home && peekManifest(home).name, place);
}

/** npm heeds an ignore file in a subfolder even where the package has a `files` list. */
export function makeUnpublished(folder: string): void {
  makeFolder(folder);
  writeIfAbsent(join(folder, '.npmignore'), '*\n');
}
