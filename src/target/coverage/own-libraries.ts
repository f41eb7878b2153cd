// Which native files belong to the package under test, and not to the system or to Node.
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { isFile, isInside, realPaths } from '../../support/files.js';
import { readElf } from '../elf.js';

/** Packages bring copies of these, but they are nobody's code under test, and they run inside the probe's handlers. */
const RUNTIME = /^(ld-|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|c\+\+(abi)?|node|[at]san|ubsan|clang_rt)[.-])/;
const SYSTEM_FOLDER = /^(\/usr(\/local)?)?(\/lib(32|64|x32)?(\/[\w-]+-linux-\w+)?)?\/?$/;

/** The nearest folder above a file that has a package.json, or else the file's own. */
function homeOf(file: string): string {
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder))
    if (isFile(join(folder, 'package.json'))) return folder;
  return dirname(file);
}

/** Whether a real path lies in an installed package, or in the package of one of these addons. */
export function isPackageFile(path: string, addons: string[]): boolean {
  if (RUNTIME.test(basename(path))) return false;
  const homes = addons.map(homeOf).filter((home) => !SYSTEM_FOLDER.test(home));
  return path.includes('/node_modules/') || homes.some((home) => isInside(home, path));
}

/**
 * The package's libraries that an addon links to, directly or through each other. One that the addon opens by
 * itself is left out: it may be closed again, and breakpoints would then go into whatever took its place.
 */
export function librariesOf(addon: string, addons: string[]): string[] {
  const fromEnvironment = (process.env.LD_LIBRARY_PATH ?? '').split(delimiter).filter(isAbsolute);
  /** Each file, with the search path of those that need it. */
  const found = new Map<string, string[]>([[addon, []]]);
  for (const [path, inherited] of found) {
    const { needed = [], runpath = [] } = readElf(path) ?? {};
    const folders = [...runpath, ...inherited];
    for (const name of needed) {
      const places = isAbsolute(name) ? [name] : [...folders, ...fromEnvironment].map((at) => join(at, name));
      const [library] = places.flatMap(realPaths);
      if (library && !found.has(library) && isPackageFile(library, addons)) found.set(library, folders);
    }
  }
  return [...found.keys()].slice(1);
}
