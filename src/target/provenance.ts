// Whether a binary is the build of the sources that lie beside it.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entriesOf, isInside, relativePath, statOf, upFrom } from '../support/files.js';
import { enclosingPackage, peekManifest } from './manifest.js';
import { isNativeSource } from './source-files.js';
import type { Target } from './target.js';

const BUILD_FILES = ['binding.gyp', 'CMakeLists.txt', 'Cargo.toml'];
/** What node-gyp, CMake and Cargo leave behind, and a download does not. */
const TRACES = ['build/config.gypi', 'build/CMakeCache.txt', 'target/CACHEDIR.TAG'];
/** Other packages, what a build writes, and sources that are no part of an addon. */
const NOT_SEARCHED =
  /^(\..*|node_modules|build|build-tmp.*|target|prebuilds|tests?|examples?|bench(es|marks?)?)$/;
const MOST_FOLDERS = 2000;

const changedAt = (file: string) => statOf(file)?.mtimeMs ?? 0;

function newestSource(root: string): string | undefined {
  const folders = [root];
  let newest: { file: string; time: number } | undefined;
  for (const folder of folders)
    for (const entry of entriesOf(folder)) {
      const file = join(folder, entry.name);
      if (entry.isDirectory() && !NOT_SEARCHED.test(entry.name) && folders.length < MOST_FOLDERS)
        folders.push(file);
      const time = entry.isFile() && isNativeSource(entry.name) ? changedAt(file) : 0;
      if (time > (newest?.time ?? 0)) newest = { file, time };
    }
  return newest?.file;
}

/** Of several binaries in one folder, a build renews only those whose sources have changed. */
const lastBuiltAt = (binary: string) =>
  Math.max(
    changedAt(binary),
    ...entriesOf(dirname(binary)).map(({ name }) =>
      name.endsWith('.node') ? changedAt(join(dirname(binary), name)) : 0,
    ),
  );

function wasBuiltIn(root: string, binary: string): boolean {
  const isConfigured = upFrom(dirname(binary)).some((folder) => existsSync(join(folder, 'CMakeCache.txt')));
  // A Cargo workspace builds in its own root.
  const roots = existsSync(join(root, 'Cargo.toml')) ? upFrom(root) : [root];
  return isConfigured || roots.some((folder) => TRACES.some((trace) => existsSync(join(folder, trace))));
}

/** A sentence on why `binary` may not be the code that the user means to test. */
export function doubtAbout(binary: string, target: Target): string | undefined {
  const file = basename(binary);
  const home = enclosingPackage(dirname(binary));
  if (binary.includes('/node_modules/')) {
    const { name, version } = home === undefined ? {} : peekManifest(home);
    const named = [name, version].filter((part) => typeof part === 'string').join(' ');
    return `${file} came from a published package${named && `, ${named}`}, and not from a checkout's own sources.`;
  }
  const top = target.kind === 'package' && isInside(target.path, binary) ? target.path : home;
  const root = upFrom(dirname(binary))
    .filter((folder) => top !== undefined && isInside(top, folder))
    .find((folder) => BUILD_FILES.some((name) => existsSync(join(folder, name))));
  const source = root && newestSource(root);
  if (!root || !source) return undefined;
  if (!wasBuiltIn(root, binary))
    return `${file} was not built from the sources beside it. It may be a published release that was downloaded or committed.`;
  return changedAt(source) > lastBuiltAt(binary)
    ? `${file} is older than ${relativePath(root, source)}. Build it again.`
    : undefined;
}
