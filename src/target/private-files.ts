// A project's private files: the hidden ones and those that git ignores, apart from build output and dependencies.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { entriesOf, isInside, realPaths, relativePath, upFrom } from '../support/files.js';
import { readEntryPoints } from './entry-points.js';
import { GitIgnore } from './git-ignore.js';
import { peekManifest } from './manifest.js';
import { ownCode } from './own-code.js';

/** Where build tools write, and where builds fetch other people's code to. */
const OUTPUT_FOLDER =
  /^((cmake-)?build([-_.].*)?|dist|out|zig-out|target|lib|prebuilds?|generated|deps|vendor|third[_-]?party)$/;
const COMPILED = /\.(node|so(\.\d+)*|wasm|ptx|cubin|fatbin|[oa])$/;
/** Folders that lie beyond so many entries are not looked into, and count as private. */
const MOST_ENTRIES = 200_000;

export interface PrivateFiles {
  /** Files, and folders with all beneath them. */
  closed: Set<string>;
  /** What the packages load, even if it lies in `closed`. */
  loaded: string[];
}

interface Visit {
  folder: string;
  isOutput?: boolean;
  /** Whether the package around it would publish a file that the rules in `ignoredBy` ignore. */
  publishes?: (file: string, ignoredBy?: string) => boolean;
}

/** The `files` of a manifest overrule the ignore files beside it, but not those further down. */
function publishedBy(root: string, files: unknown): Visit['publishes'] {
  const listed = Array.isArray(files) ? files.filter((item) => typeof item === 'string') : [];
  const patterns = (isExcluded: boolean) =>
    listed
      .filter((item) => item.startsWith('!') === isExcluded)
      .map((item) => item.replace(/^!?(\.?\/)?|\/$/g, ''))
      .flatMap((item) => (item === '' ? [] : [item, `${item}/**`]));
  const matches = picomatch(patterns(false), { ignore: patterns(true) });
  return (file, ignoredBy = root) =>
    matches(relativePath(root, file)) &&
    (isInside(ignoredBy, root) || existsSync(join(ignoredBy, '.npmignore')));
}

/** Looks beneath real `folders`, but not into those that are `known` to hold nothing private. */
export function privateFiles(folders: string[], binaries: string[], known: string[] = []): PrivateFiles {
  const git = new GitIgnore();
  const found: PrivateFiles = { closed: new Set(), loaded: [] };
  const aboveCode = new Set(binaries.flatMap(upFrom));
  const visited = new Set(known);
  const visits: Visit[] = folders.map((folder) => ({ folder }));
  for (const folder of folders) git.enter(folder);

  function readPackage(root: string): Visit['publishes'] {
    const manifest = peekManifest(root);
    const { entryPoints } = readEntryPoints(root, manifest);
    const files = entryPoints.flatMap(({ file }) => realPaths(join(root, file)));
    for (const above of files.flatMap(upFrom)) aboveCode.add(above);
    found.loaded.push(...ownCode(files).filter((file) => isInside(root, file)));
    return publishedBy(root, manifest.files);
  }

  let room = MOST_ENTRIES;
  for (const { folder, isOutput, publishes: outer } of visits) {
    if (visited.has(folder)) continue;
    visited.add(folder);
    const entries = entriesOf(folder);
    room -= entries.length;
    const isPackage = !isOutput && entries.some(({ name }) => name === 'package.json');
    // A package in an ignored folder is a stray copy.
    const publishes = isPackage && !git.ignores(join(folder, 'package.json')) ? readPackage(folder) : outer;
    for (const entry of entries.filter(({ name }) => name !== 'node_modules')) {
      const path = join(folder, entry.name);
      const isHidden = entry.name.startsWith('.');
      if (entry.isSymbolicLink()) {
        // What a link leads to is judged where it lies, unless a build put its output there.
        if (OUTPUT_FOLDER.test(entry.name) && git.ignores(path))
          for (const real of realPaths(path).filter((real) => real.startsWith(`${folder}/`))) {
            found.loaded.push(real);
            visits.push({ folder: real, isOutput: true, publishes });
          }
      } else if (entry.isDirectory()) {
        const isBuilt = aboveCode.has(path) || OUTPUT_FOLDER.test(entry.name);
        const isMade = isOutput || (isBuilt && (git.ignores(`${path}/`) || isEmptied(git, path)));
        const isOpen = !isHidden || aboveCode.has(path) || publishes?.(path);
        if (isOpen && room > 0) visits.push({ folder: path, isOutput: isMade, publishes });
        else if (!isOpen || !isMade) found.closed.add(path);
      } else if (isHidden || !COMPILED.test(entry.name)) {
        const ignoredBy = isOutput ? undefined : git.ignoredBy(path);
        if ((isHidden || ignoredBy !== undefined) && !publishes?.(path, ignoredBy)) found.closed.add(path);
      }
    }
  }
  return found;
}

/** Whether git ignores whatever is put there, as with `dist/*`, and nothing visible in it is committed. */
function isEmptied(git: GitIgnore, folder: string): boolean {
  const names = entriesOf(folder).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
  return ['any', ...names].every((name) => name.startsWith('.') || git.ignores(join(folder, name)));
}
