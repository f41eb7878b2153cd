import { join } from 'node:path';
import { PRODUCT_ROOT } from '../../support/product.js';
import type { Policy } from '../../protocol/policy.js';
import { entriesOf, isFolder, isInside, realPaths, repositoryOf } from '../../support/files.js';
import { UsageError } from '../../support/usage-error.js';
import { findBinaries } from '../../target/find-binaries.js';
import { privateFiles } from '../../target/private-files.js';
import { around } from './around.js';
import { libraryPaths } from './library-paths.js';
import { folderAround, resolutionPaths } from './package-paths.js';
import { ancestry, crowdedFolders, outermost } from './paths.js';
import { systemPaths, WRITABLE_DEVICES } from './system-paths.js';

/** What children load of binding-fuzz itself. */
const PRODUCT = ['dist', 'build/Release', 'prebuilds'].map((folder) => join(PRODUCT_ROOT, folder));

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

/** Opens what loading the targets needs for reading, without their private files, and nothing for writing but what is named. */
export function buildPolicy({ targets, scratch, read, write, env }: PolicyRequest): Policy {
  const crowded = crowdedFolders();
  const real = targets.flatMap(realPaths);
  const packages = real.filter(isFolder);
  const files = real.filter((path) => !packages.includes(path));
  const theirs = files.filter((file) => !PRODUCT.some((folder) => isInside(folder, file)));
  const folders = [...packages, ...theirs.map((file) => folderAround(file, crowded))];
  const binaries = packages.flatMap((path) =>
    findBinaries({ kind: 'package', path, name: '', entryPoints: [], types: [] }),
  );

  const reachable = (paths: string[]) => paths.flatMap(realPaths).filter((path) => !crowded.has(path));
  const system = reachable([...systemPaths(), ...PRODUCT]);
  const libraries = reachable(libraryPaths([process.execPath, ...files, ...binaries], env));
  const homes = packages.filter((folder) => crowded.has(folder));
  const own = reachable([...folders, ...resolutionPaths([PRODUCT_ROOT, ...folders])]);
  const inferred = [...system, ...own, ...libraries];

  // A folder of libraries or of the system may be part of a project too, or hold all of one.
  const repositories = folders
    .map(repositoryOf)
    .filter((root) => inferred.some((path) => isInside(path, root)));
  const isOfProject = (path: string) =>
    folders.some((folder) => isInside(path, folder) || isInside(repositoryOf(folder), path));
  const projects = [...homes, ...own, ...repositories, ...libraries.filter(isOfProject)].filter(
    (path) => isFolder(path) && !path.split('/').includes('node_modules'),
  );
  const installed = reachable(
    [PRODUCT_ROOT, ...folders].flatMap(ancestry).map((path) => join(path, 'node_modules')),
  );
  const { closed, loaded } = privateFiles(
    [...new Set(projects)],
    [...binaries, ...files.filter((file) => file.endsWith('.node'))],
    [...system, ...installed, '/sys', '/dev'],
  );
  const inHomes = homes.flatMap((home) => entriesOf(home).map(({ name }) => join(home, name)));
  const visible = reachable(inHomes.filter((path) => !closed.has(path) && realPaths(path)[0] === path));
  const opened = around([...inferred, ...visible, ...loaded], closed);

  return {
    read: outermost([...opened.read, ...read.map((path) => existing(path, 'reading'))]),
    list: opened.list,
    write: outermost([
      ...WRITABLE_DEVICES,
      ...[...scratch, ...write].map((path) => existing(path, 'writing')),
    ]),
  };
}

function existing(path: string, purpose: string): string {
  const [real] = realPaths(path);
  if (real !== undefined) return real;
  throw new UsageError(
    `The sandbox cannot open ${path} for ${purpose}: it does not exist. Create it, or name the folder above it.`,
  );
}
