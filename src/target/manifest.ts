import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { isFile } from '../support/files.js';
import { readJsonFile } from '../support/json-file.js';
import { isRecord } from '../support/unknown.js';
import { UsageError } from '../support/usage-error.js';

/** A `package.json`, in which any field may have any type. */
export type Manifest = Record<string, unknown>;

export function isPackage(folder: string): boolean {
  return isFile(join(folder, 'package.json'));
}

/** Empty when the folder has none. */
export function readManifest(folder: string): Manifest {
  if (!isPackage(folder)) return {};
  const file = join(folder, 'package.json');
  const manifest = readJsonFile(file);
  if (!isRecord(manifest)) throw new UsageError(`${file} should hold a JSON object.`);
  return manifest;
}

/** For a package that is only nearby: its damage must not stop the run. */
export function peekManifest(folder: string): Manifest {
  try {
    return readManifest(folder);
  } catch {
    return {};
  }
}

export function enclosingPackage(folder: string): string | undefined {
  if (isPackage(folder)) return folder;
  return dirname(folder) === folder ? undefined : enclosingPackage(dirname(folder));
}

/** Where `require` would look for a name. Unlike `require.resolve`, this is not stopped by `exports`. */
export function installPlaces(name: string, from: string): string[] {
  const folders = createRequire(join(from, 'index.js')).resolve.paths('any-package') ?? [];
  return folders.map((folder) => join(folder, name));
}

/** The package that a target is or lies in, or else its folder. */
export function projectFolder(path: string): string {
  const folder = isFile(path) ? dirname(path) : path;
  return enclosingPackage(folder) ?? folder;
}
