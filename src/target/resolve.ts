import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { isFile, isFolder } from '../support/files.js';
import { textOf } from '../support/unknown.js';
import { UsageError } from '../support/usage-error.js';
import { checkBinary } from './check-binary.js';
import { declarationsBeside, readEntryPoints } from './entry-points.js';
import { findBinaries } from './find-binaries.js';
import { enclosingPackage, installPlaces, isPackage, peekManifest, readManifest } from './manifest.js';
import type { Target } from './target.js';

export { checkBinary } from './check-binary.js';
export { findBinaries } from './find-binaries.js';
export { explainLoadError } from './load-error.js';

/** Finds what a `.node` file, a package folder or an installed package's name stands for. Loads nothing. */
export function resolveTarget(spec: string, options: { cwd: string; types: string[] }): Target {
  const path = realpathSync(locate(spec, resolve(options.cwd)));
  const target = isFolder(path) ? folderTarget(path) : binaryTarget(path);
  if (options.types.length === 0) return target;
  const files = new Set(options.types.map((file) => resolve(options.cwd, file)));
  for (const file of files) {
    if (!isFile(file)) throw new UsageError(`--types: there is no file ${file}. Name a .d.ts file.`);
  }
  return { ...target, types: [...files].map((file) => ({ subpath: '.', file, origin: 'given' })) };
}

function locate(spec: string, cwd: string): string {
  if (spec === '')
    throw new UsageError("The target is empty. Name a .node file, a folder or a package's name.");
  const path = resolve(cwd, spec);
  const mayBeName = !isAbsolute(spec) && !spec.startsWith('.');
  if (isFile(path) || isPackage(path)) return path;
  const named = mayBeName ? packageNamed(spec, cwd) : undefined;
  const found = named ?? [path, `${path}.node`].find(existsSync);
  if (found) return found;
  if (mayBeName && !spec.endsWith('.node')) {
    throw new UsageError(
      `'${spec}' is neither a file or folder in ${cwd} nor a package installed there. ` +
        'Check its spelling, or install it first.',
    );
  }
  throw new UsageError(`${path} does not exist. Check the path, or build the addon first.`);
}

function packageNamed(name: string, cwd: string): string | undefined {
  const own = enclosingPackage(cwd);
  if (own && peekManifest(own).name === name) return own;
  return installPlaces(name, cwd).find(existsSync);
}

function folderTarget(path: string): Target {
  const manifest = readManifest(path);
  const target: Target = {
    kind: 'package',
    path,
    name: textOf(manifest.name) ?? basename(path),
    version: textOf(manifest.version),
    ...readEntryPoints(path, manifest),
  };
  if (target.entryPoints.length > 0) return target;
  const [binary, ...others] = findBinaries(target);
  if (!binary) {
    throw new UsageError(
      `${path} has no entry point (main, exports or index.js) and no .node file for this machine. ` +
        'Build the package first, or name its .node file.',
    );
  }
  return isPackage(path) || others.length > 0 ? target : binaryTarget(binary);
}

function binaryTarget(path: string): Target {
  if (/\.([cm]?[jt]s|json)$/.test(path)) {
    throw new UsageError(`${path} is not a compiled addon. Name its package's folder, or a .node file.`);
  }
  checkBinary(path);
  const packageRoot = enclosingPackage(dirname(path));
  const file = declarationsBeside(path).find(isFile);
  // Beside name.js, name.d.ts describes that wrapper, which may have more than the binary has.
  const wrapped = ['js', 'cjs', 'mjs'].some((ending) => file && isFile(file.replace(/d\.[cm]?ts$/, ending)));
  return {
    kind: 'binary',
    path,
    name: basename(path, '.node'),
    version: packageRoot && textOf(peekManifest(packageRoot).version),
    entryPoints: [],
    types: file
      ? [{ subpath: '.', file, origin: wrapped && !file.endsWith('.d.node.ts') ? 'borrowed' : 'own' }]
      : [],
  };
}
