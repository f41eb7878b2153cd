import { dirname, join } from 'node:path';
import { entriesOf, realPaths, textOrNothing } from '../../support/files.js';
import { ancestry } from './paths.js';

/** The package that holds a file, or else the file's folder. */
export function folderAround(file: string, crowded: Set<string>): string {
  const above = ancestry(dirname(file));
  return above.find((folder) => !crowded.has(folder) && isNamedPackage(folder)) ?? dirname(file);
}

/** A package.json with no name, as in dist/esm, only sets the type of the modules beside it. */
const isNamedPackage = (folder: string) => /"name"\s*:/.test(textOrNothing(join(folder, 'package.json')));

/** What Node's module resolution reads on behalf of code in these folders, links followed. */
export function resolutionPaths(folders: string[]): string[] {
  const paths: string[] = [];
  // A Set's loop also visits what is added during it.
  const pending = new Set(folders.flatMap(ancestry));
  for (const folder of pending) {
    paths.push(join(folder, 'package.json'));
    for (const modules of realPaths(join(folder, 'node_modules'))) {
      const linked = linksIn(modules).flatMap(realPaths);
      paths.push(modules, ...linked);
      for (const above of linked.flatMap(ancestry)) pending.add(above);
    }
  }
  return paths;
}

function linksIn(modules: string): string[] {
  return entriesOf(modules).flatMap((entry) => {
    const path = join(modules, entry.name);
    if (entry.isSymbolicLink()) return [path];
    return entry.name.startsWith('@') ? linksIn(path) : [];
  });
}
