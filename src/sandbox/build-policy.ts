import { join } from 'node:path';
import { PRODUCT_ROOT } from '../probe/layout.js';
import type { Policy } from '../protocol/policy.js';
import { entriesOf, isFolder, realPaths } from '../support/files.js';
import { UsageError } from '../support/usage-error.js';
import { findBinaries } from '../target/find-binaries.js';
import { libraryPaths } from './library-paths.js';
import { folderAround, resolutionPaths } from './package-paths.js';
import { crowdedFolders, outermost } from './paths.js';
import { systemPaths, WRITABLE_DEVICES } from './system-paths.js';

export interface PolicyRequest {
  /** What the child will load: binaries, package folders, the probe, a config file. */
  targets: string[];
  /** Existing folders that it may write. */
  scratch: string[];
  /** The paths that the user opened. */
  read: string[];
  write: string[];
  /** The child's environment. */
  env: Record<string, string | undefined>;
}

/** Opens what loading the targets needs for reading, and nothing for writing but what is named. */
export function buildPolicy({ targets, scratch, read, write, env }: PolicyRequest): Policy {
  const crowded = crowdedFolders();
  const real = targets.flatMap(realPaths);
  const packages = real.filter(isFolder);
  const files = real.filter((path) => !packages.includes(path));
  const folders = [PRODUCT_ROOT, ...packages, ...files.map((file) => folderAround(file, crowded))];
  const binaries = packages.flatMap((path) =>
    findBinaries({ kind: 'package', path, name: '', entryPoints: [], types: [] }),
  );

  const inferred = [
    ...systemPaths(),
    ...folders,
    ...packages.filter((folder) => crowded.has(folder)).flatMap(visibleEntries),
    ...resolutionPaths(folders),
    ...libraryPaths([process.execPath, ...files, ...binaries], env),
  ]
    .flatMap(realPaths)
    .filter((path) => !crowded.has(path));

  return {
    read: outermost([...inferred, ...read.map((path) => existing(path, 'reading'))]),
    write: outermost([
      ...WRITABLE_DEVICES,
      ...[...scratch, ...write].map((path) => existing(path, 'writing')),
    ]),
  };
}

/** A package that lies directly in a home folder gets its files, but not .ssh and the like. */
function visibleEntries(folder: string): string[] {
  const visible = entriesOf(folder).filter(({ name }) => !name.startsWith('.'));
  return visible.map(({ name }) => join(folder, name));
}

function existing(path: string, purpose: string): string {
  const [real] = realPaths(path);
  if (real !== undefined) return real;
  throw new UsageError(
    `The sandbox cannot open ${path} for ${purpose}: it does not exist. Create it, or name the folder above it.`,
  );
}
