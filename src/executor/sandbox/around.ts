// Landlock can only allow. A folder with something closed in it is therefore opened entry by entry.
import { join } from 'node:path';
import { entriesOf } from '../../support/files.js';
import { ancestry, outermost } from './paths.js';

const CODE = /\.([cm]?js|node|so(\.\d+)*|wasm)$|^package\.json$/;
/** Each path is an argument of the launcher, and costs time whenever a child is confined. */
const MOST_PATHS = 8000;

/** Opens the paths, and all beneath them that is not `closed`. Where room runs out, folders and code come first. */
export function around(paths: string[], closed: Set<string>): { read: string[]; list: string[] } {
  const mixed = new Set([...closed].flatMap((path) => ancestry(path).slice(1)));
  // A Set's loop also visits what is added during it.
  const split = new Set(paths.filter((path) => mixed.has(path)));
  const [first, last]: [string[], string[]] = [[], []];
  for (const folder of split) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      // A rule for a link would open what it leads to.
      if (closed.has(path) || entry.isSymbolicLink()) continue;
      if (mixed.has(path)) split.add(path);
      else (entry.isDirectory() || CODE.test(entry.name) ? first : last).push(path);
    }
  }
  return {
    read: [...paths.filter((path) => !mixed.has(path)), ...[...first, ...last].slice(0, MOST_PATHS)],
    list: outermost([...split]),
  };
}
