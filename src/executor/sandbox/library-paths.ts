import { delimiter, isAbsolute, resolve } from 'node:path';
import { realPaths } from '../../support/files.js';
import { readElf } from '../../target/elf.js';

/** The folders that the dynamic linker searches for these binaries, and the libraries that it finds there. */
export function libraryPaths(binaries: string[], env: Record<string, string | undefined>): string[] {
  const folders = new Set(env['LD_LIBRARY_PATH']?.split(delimiter).filter(isAbsolute));
  const preloaded = env['LD_PRELOAD']?.split(/[: ]/).filter(isAbsolute) ?? [];
  // A Set's loop also visits what is added during it.
  const files = new Set([...binaries, ...preloaded]);
  for (const file of files) {
    const { runpath = [], needed = [] } = readElf(file) ?? {};
    for (const folder of runpath) folders.add(folder);
    const candidates = needed.flatMap((name) =>
      isAbsolute(name) ? [name] : [...folders].map((folder) => resolve(folder, name)),
    );
    for (const library of candidates.flatMap(realPaths)) files.add(library);
  }
  return [...folders, ...files];
}
