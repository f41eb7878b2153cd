import { statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../support/attempt.js';
import { entriesOf, readText, relativePath } from '../support/files.js';
import type { Target } from './target.js';

const NOT_SHIPPED_CODE =
  /^(\..*|node_modules|tests?|__tests__|examples?|docs?|bench(marks?)?|coverage|target)$/;
const MOST_FOLDERS = 500;
const MOST_BYTES = 16 * 2 ** 20;

/** The text of a package's own JavaScript, by path from its folder: the entry points, then the nearest files. */
export function readScripts(target: Target): Map<string, string> {
  const scripts = new Map<string, string>();
  if (target.kind !== 'package') return scripts;
  let bytes = MOST_BYTES;
  const read = (file: string) => {
    if (!/\.[cm]?js$/.test(file) || scripts.has(file)) return;
    // What we cannot read, the package cannot load either.
    attempt(() => {
      const stats = statSync(join(target.path, file));
      if (!stats.isFile() || stats.size > bytes) return;
      bytes -= stats.size;
      scripts.set(file, readText(join(target.path, file)));
    });
  };
  for (const { file } of target.entryPoints) read(file);
  const folders = [target.path];
  for (const folder of folders) {
    for (const child of entriesOf(folder)) {
      const path = join(folder, child.name);
      if (!child.isDirectory()) read(relativePath(target.path, path));
      else if (folders.length < MOST_FOLDERS && !NOT_SHIPPED_CODE.test(child.name)) folders.push(path);
    }
  }
  return scripts;
}
