// Finds the files that frames and declarations name. The binary supplies these paths, so only source files are read.
import fs from 'node:fs';
import { isAbsolute, join, normalize, resolve } from 'node:path';
import { isFile, isInside, readText, relativePath, repositoryOf, upFrom } from '../support/files.js';
import { isNativeSource } from '../target/source-files.js';
import { isLibraryFrame } from './frames.js';
import type { Frame } from './report.js';

export interface Sources {
  /** The frame's source file on this machine. */
  fileOf(frame: Frame): string | undefined;
  /** The lines of a file that `fileOf` gave. */
  linesOf(file: string): string[];
  /** A file's path from the repository's root, unless it lies outside or in an installed package. */
  inRepository(file: string): string | undefined;
  /** The path from the repository's root to the target's package.json, or else to its own. */
  manifest(): string;
}

const MOST_BYTES = 16 * 1024 * 1024;

function realPath(path: string): string | undefined {
  try {
    return fs.realpathSync(path);
  } catch {
    return undefined;
  }
}

function remembered<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key) as Value;
}

function readLines(file: string): string[] {
  try {
    return fs.statSync(file).size > MOST_BYTES ? [] : readText(file).split(/\r?\n/);
  } catch {
    return [];
  }
}

/** `a/b/c.cc`, `b/c.cc`: where a file that was compiled elsewhere may lie here. A bare name proves too little. */
function endingsOf(file: string): string[] {
  const parts = normalize(file)
    .split('/')
    .filter((part) => part !== '' && part !== '..');
  const endings = parts.map((_, start) => parts.slice(start).join('/'));
  return isAbsolute(file) || endings.length > 1 ? endings.slice(0, -1) : endings;
}

/** The repository is the one that holds `cwd`, or `cwd` itself. Nothing is read until it is asked for. */
export function openSources(target: string, cwd = process.cwd()): Sources {
  const rootOf = remembered((start) => repositoryOf(realPath(start) ?? start));
  const packageOf = remembered((path) =>
    upFrom(resolve(cwd, path)).find((one) => isFile(join(one, 'package.json'))),
  );

  const find = remembered((file) => {
    const home = packageOf(target) ?? rootOf(cwd);
    // The repository's own files say nothing of an installed package.
    const folders = inRepository(join(home, 'package.json')) ? [home, rootOf(cwd)] : [home];
    const moved = endingsOf(file).flatMap((ending) => folders.map((folder) => join(folder, ending)));
    const found = [...(isAbsolute(file) ? [file] : []), ...moved].find(isFile);
    const real = found && realPath(found);
    return real && isNativeSource(real) ? real : undefined;
  });

  function inRepository(file: string): string | undefined {
    const real = realPath(file);
    if (!real || !isInside(rootOf(cwd), real)) return undefined;
    const path = relativePath(rootOf(cwd), real);
    return path === '' || path.split('/').includes('node_modules') ? undefined : path;
  }

  return {
    fileOf: (frame) => (frame.file && !isLibraryFrame(frame) ? find(frame.file) : undefined),
    linesOf: remembered(readLines),
    inRepository,
    manifest: () => inRepository(join(packageOf(target) ?? rootOf(cwd), 'package.json')) ?? 'package.json',
  };
}
