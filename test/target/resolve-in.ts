import { relative } from 'node:path';
import { findBinaries, resolveTarget } from '../../src/target/resolve.js';
import { tempTree } from '../support/temp-tree.js';

/** The target that `spec` names in a folder of these files, with paths relative to the folder. */
export function resolveIn(files, spec = '.', types: string[] = []) {
  const cwd = tempTree(files);
  const target = resolveTarget(spec, { cwd, types });
  return {
    ...target,
    path: relative(cwd, target.path),
    types: target.types.map(({ subpath, file, origin }) => `${subpath} ${relative(cwd, file)} ${origin}`),
    binaries: findBinaries(target).map((file) => relative(cwd, file)),
  };
}

export const empty = (...names: string[]) => Object.fromEntries(names.map((name) => [name, '']));
