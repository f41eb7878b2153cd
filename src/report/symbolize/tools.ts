import { accessSync, constants, readdirSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

export interface Tools {
  /** llvm-symbolizer or addr2line. */
  symbolizer?: string;
  demangler?: string;
}

/** The tools get no variables: DEBUGINFOD_URLS would send them to the network. */
export const TOOL_ENVIRONMENT = { LC_ALL: 'C', DEBUGINFOD_URLS: '' };

export function findTools(searchPath = process.env.PATH ?? ''): Tools {
  return {
    symbolizer: findProgram(['llvm-symbolizer', 'addr2line'], searchPath),
    demangler: findProgram(['c++filt', 'llvm-cxxfilt'], searchPath),
  };
}

/** The first of `names` that is on the path, as it is or with the highest version after it (`name-18`). */
export function findProgram(names: string[], searchPath = process.env.PATH ?? ''): string | undefined {
  const folders = searchPath.split(delimiter).filter((folder) => isAbsolute(folder));
  for (const name of names) {
    const found =
      folders.map((folder) => join(folder, name)).find(isExecutable) ??
      folders.flatMap((folder) => versionsOf(name, folder)).find(isExecutable);
    if (found) return found;
  }
  return undefined;
}

function versionsOf(name: string, folder: string): string[] {
  const version = (file: string) => Number(file.slice(name.length + 1));
  try {
    return readdirSync(folder)
      .filter((file) => file.startsWith(`${name}-`) && version(file) > 0)
      .sort((one, other) => version(other) - version(one))
      .map((file) => join(folder, file));
  } catch {
    return [];
  }
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
