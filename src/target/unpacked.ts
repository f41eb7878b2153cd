// A package may unpack a binary as it loads. Each child then has its own copy, under any name, until its job ends.
import { copyFileSync, existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hashOfFile } from '../support/file-hash.js';
import { isFile, isReadable } from '../support/files.js';
import { makeFolder } from '../support/make-folder.js';

/** One name for all, since a module's name is part of a crash's site. */
const NAME = 'unpacked.node';
const STORE = 'kept-from-children';
const IN_MEMORY = /^\/proc\/(self|\d+)\/fd\/\d+$/;

export const isUnpacked = (path: string): boolean => basename(path) === NAME && path.includes(`/${STORE}/`);

/**
 * For a module that a child loaded from its `scratch` folder, a copy beneath `root` that outlives the job. There is no
 * file at that path if the child has already removed its own. Any other path is given back as it is.
 */
export function keepUnpacked(path: string, scratch: string, root: string): string {
  // The files of a program are no part of the target.
  const isInScratch = path.startsWith(`${scratch}/`) && !path.startsWith(`${scratch}/repro-`);
  if (!isInScratch && !IN_MEMORY.test(path)) return path;
  if (!isInScratch || !isFile(path) || !isReadable(path)) return join(root, STORE, NAME);
  const copy = join(root, STORE, hashOfFile(path), NAME);
  if (existsSync(copy)) return copy;
  makeFolder(dirname(copy));
  copyFileSync(path, copy);
  return copy;
}
