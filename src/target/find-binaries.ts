import { readdirSync, realpathSync, type Dirent } from 'node:fs';
import { basename, join } from 'node:path';
import { relativePath } from '../support/files.js';
import { isRecord } from '../support/unknown.js';
import { binaryProblem } from './check-binary.js';
import { hostLibc } from './libc.js';
import { installPlaces, isPackage, peekManifest } from './manifest.js';
import type { Target } from './target.js';

const DEEPEST = 6;
/** Other packages, and the copies that a build leaves behind. */
const NOT_SEARCHED = /^(\..*|node_modules|obj\.target|CMakeFiles|build-tmp.*)$/;
/** Loaders try a local build first. What matches none of these comes last. */
const PLACES = [/^build\/Release\//, /^build\/Debug\//, /^prebuilds\//];
/** The package `bindings` has an order of its own. */
const PLACES_OF_BINDINGS = [/^build\/[^/]+$/, /^build\/Debug\//, ...PLACES];

const PLATFORMS = ['aix', 'android', 'darwin', 'freebsd', 'linux', 'openbsd', 'sunos', 'win32'];
const ARCHITECTURES = ['arm', 'arm64', 'ia32', 'loong64', 'ppc64', 'riscv64', 's390x', 'x64'];

/** The binaries that the target could load on this machine; of several builds of one addon, the likeliest. */
export function findBinaries(target: Target): string[] {
  if (target.kind === 'binary') return [target.path];
  const own = binariesOf(target.path);
  return own.length > 0 ? own : platformPackages(target.path).flatMap(binariesOf);
}

function binariesOf(root: string): string[] {
  const usable = addonFiles(root, DEEPEST)
    .map((file) => relativePath(root, file))
    .filter((path) => isNamedForHost(path) && !binaryProblem(join(root, path)));
  const { dependencies } = peekManifest(root);
  const places = isRecord(dependencies) && 'bindings' in dependencies ? PLACES_OF_BINDINGS : PLACES;
  const place = places.find((pattern) => usable.some((path) => pattern.test(path)));
  const byName = new Map<string, string>();
  for (const path of usable.filter((each) => place?.test(each) ?? true).sort()) {
    const [name = ''] = basename(path).split('.');
    if (!byName.has(name)) byName.set(name, realpathSync(join(root, path)));
  }
  return [...byName.values()];
}

function addonFiles(folder: string, depth: number): string[] {
  let items: Dirent[];
  try {
    items = readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
  return items.flatMap((item) => {
    const path = join(folder, item.name);
    if (!item.isDirectory()) return item.name.endsWith('.node') ? [path] : [];
    return depth > 0 && !NOT_SEARCHED.test(item.name) ? addonFiles(path, depth - 1) : [];
  });
}

/** Prebuilds carry tags in their path: `prebuilds/linux-x64/node.abi115.musl.node`, `node-v115-linux-x64/`. */
function isNamedForHost(path: string): boolean {
  const tags = path.replace(/\bgnu\b/g, 'glibc').split(/[-./+]/);
  const allows = (choices: string[], own: string | undefined) =>
    own === undefined || tags.includes(own) || !choices.some((choice) => tags.includes(choice));
  const abi = /\b(?:abi|node-v?)(\d{2,})\b/.exec(path)?.[1];
  return (
    allows(PLATFORMS, process.platform) &&
    allows(ARCHITECTURES, process.arch) &&
    allows(['glibc', 'musl'], hostLibc()) &&
    !/\b(electron|node-webkit)[-.](napi|abi|v?\d)/.test(path) &&
    (abi === undefined || abi === process.versions.modules || tags.includes('napi'))
  );
}

/** The optional dependencies that hold one platform's build. */
function platformPackages(root: string): string[] {
  const { optionalDependencies } = peekManifest(root);
  return Object.keys(isRecord(optionalDependencies) ? optionalDependencies : {})
    .filter(isNamedForHost)
    .flatMap((name) => installPlaces(name, root).find(isPackage) ?? [])
    .filter((folder) => basename(folder).includes(process.platform) || 'cpu' in peekManifest(folder));
}
