import { readDeclarations } from '../../src/target/declarations.js';
import { resolveTarget } from '../../src/target/resolve.js';
import { tempTree } from '../support/temp-tree.js';

/** A package `lib` with these files, and an empty index.js unless they have one. */
export function packageWith(files: Parameters<typeof tempTree>[0], types: string[] = []) {
  const cwd = tempTree({ 'package.json': { name: 'lib' }, 'index.js': '', ...files });
  return resolveTarget('.', { cwd, types });
}

export function declarationsOf(types: string | Buffer, more = {}) {
  return readDeclarations(packageWith({ 'index.d.ts': types, ...more }));
}
