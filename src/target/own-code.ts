// The code that a package loads from its own folder, as far as its text tells.
import { statSync } from 'node:fs';
import { textOrNothing } from '../support/files.js';
import { resolved } from '../support/resolved.js';

const RELATIVE = /['"`](\.{1,2}\/[\w@./-]+)['"`]/g;
const SCRIPT = /\.[cm]?js$/;
const MOST_BYTES = 4 * 2 ** 20;

/** The entry points, and the scripts and addons that they name by a relative path, directly or through each other. */
export function ownCode(entryPoints: string[]): string[] {
  // A Set's loop also visits what is added during it.
  const files = new Set(entryPoints);
  let room = MOST_BYTES;
  for (const file of files) {
    if (!SCRIPT.test(file) || room < 0) continue;
    room -= statSync(file).size;
    const specifiers = new Set(Array.from(textOrNothing(file).matchAll(RELATIVE), ([, path]) => path!));
    for (const named of [...specifiers].flatMap((specifier) => resolved(file, specifier) ?? []))
      if (SCRIPT.test(named) || named.endsWith('.node')) files.add(named);
  }
  return [...files];
}
