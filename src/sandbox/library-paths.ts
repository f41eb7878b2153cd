import { delimiter, isAbsolute } from 'node:path';

/** These binaries, and the folders that the environment tells the dynamic linker to search. */
export function libraryPaths(binaries: string[], env: Record<string, string | undefined>): string[] {
  return [...binaries, ...(env['LD_LIBRARY_PATH']?.split(delimiter).filter(isAbsolute) ?? [])];
}
