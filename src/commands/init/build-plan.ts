// How a fresh clone of a project installs its dependencies, and builds its addon from source.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isFile, isInside, readText, upFrom } from '../../support/files.js';
import { isRecord } from '../../support/unknown.js';
import { peekManifest, type Manifest } from '../../target/manifest.js';

export interface BuildPlan {
  /** For every command, those that fuzz included. */
  env: Record<string, string>;
  /** Where `install` runs: the folder of the lock file. */
  installFolder: string;
  install: string[];
  /** These run in the package's folder. */
  build: string[];
  /** The start of a command that runs binding-fuzz there. */
  fuzz: string;
}

/** Unless they are told this, prebuild-install, node-pre-gyp and node-gyp-build take the last release's binary. */
const FROM_SOURCE = { npm_config_build_from_source: 'true' };

/** Findings then have lines, and `--since` can map a change. */
const WITH_LINES = {
  CFLAGS: '-g',
  CXXFLAGS: '-g',
  CARGO_PROFILE_RELEASE_DEBUG: 'line-tables-only',
  CARGO_PROFILE_RELEASE_STRIP: 'none',
};

interface Manager {
  install: string[];
  run: string;
  /** Runs a program of a dependency. */
  exec: string;
  /** The same, for one that only the root of the workspaces depends on. */
  execOfRoot?: string;
  env?: Record<string, string>;
}

const COREPACK = 'corepack enable';
const NPM = { install: ['npm ci'], run: 'npm run', exec: 'npx --no --' };
const MANAGERS = {
  npm: NPM,
  unlocked: { ...NPM, install: ['npm install'] },
  pnpm: { install: [COREPACK, 'pnpm install --frozen-lockfile'], run: 'pnpm run', exec: 'pnpm exec' },
  yarn1: { install: ['yarn install --frozen-lockfile'], run: 'yarn run', exec: 'yarn run' },
  yarn: {
    install: [COREPACK, 'yarn install --immutable'],
    run: 'yarn run',
    exec: 'yarn run',
    execOfRoot: 'yarn run --top-level',
    // Children cannot load packages through Plug'n'Play.
    env: { YARN_NODE_LINKER: 'node-modules' },
  },
} satisfies Record<string, Manager>;

/** A script that names one of these compiles the addon. */
const COMPILES = /\b(node-gyp|node-pre-gyp|prebuildify|prebuild|cmake-js|napi build|neon build|cargo)\b/;
/** These may be followed by a compilation, but are none. */
const ONLY_FETCHES = /\bprebuild-install\b/g;

function managerIn(folder: string): Manager | undefined {
  const has = (name: string) => isFile(join(folder, name));
  if (has('package-lock.json') || has('npm-shrinkwrap.json')) return MANAGERS.npm;
  if (has('pnpm-lock.yaml')) return MANAGERS.pnpm;
  if (!has('yarn.lock')) return undefined;
  const isModern = has('.yarnrc.yml') || readText(join(folder, 'yarn.lock')).includes('__metadata:');
  return isModern ? MANAGERS.yarn : MANAGERS.yarn1;
}

/** The version or place from which the manifest takes a package. */
export function dependencyOf({ dependencies, devDependencies }: Manifest, name: string): string | undefined {
  const [found] = [dependencies, devDependencies].flatMap((all) => (isRecord(all) && all[name]) || []);
  return typeof found === 'string' ? found : undefined;
}

/** The script's text, with those that run around it and those that it runs by name. */
function scriptText({ scripts }: Manifest, name: string): string {
  const all = isRecord(scripts) ? scripts : {};
  const names = new Set([`pre${name}`, name, `post${name}`]);
  const textOf = (one: string) => (typeof all[one] === 'string' ? all[one] : '');
  for (const one of names)
    for (const word of textOf(one).split(/[\s;&|]+/)) if (Object.hasOwn(all, word)) names.add(word);
  return [...names].map(textOf).join(' ').trim();
}

const compiles = (script: string) => COMPILES.test(script.replace(ONLY_FETCHES, ''));

function skipsScripts(folders: string[]): boolean {
  const files = folders
    .flatMap((folder) => ['.npmrc', '.yarnrc'].map((name) => join(folder, name)))
    .filter(isFile);
  return files.some((file) => /^\s*(--)?ignore-scripts\W+true/m.test(readText(file)));
}

/** For a package none of whose scripts compiles it. npm brings a node-gyp of its own, whichever manager installs. */
function ownBuild(folder: string, manifest: Manifest, exec: (name: string) => string): string[] {
  const has = (name: string) => existsSync(join(folder, name));
  const preGyp = ['@mapbox/node-pre-gyp', 'node-pre-gyp'].find((name) => dependencyOf(manifest, name));
  if (has('Cargo.toml') && 'napi' in manifest)
    return [`${exec('@napi-rs/cli')} napi build --platform --release`];
  if (has('CMakeLists.txt') && (!has('binding.gyp') || dependencyOf(manifest, 'cmake-js')))
    return [`${exec('cmake-js')} cmake-js compile`];
  if (!has('binding.gyp')) return [];
  return [preGyp ? `${exec(preGyp)} node-pre-gyp rebuild` : "npm exec --call 'node-gyp rebuild'"];
}

/** `root` is the repository's. */
export function planBuild(folder: string, root: string): BuildPlan {
  const folders = upFrom(folder).filter((one) => isInside(root, one));
  const installFolder = folders.find(managerIn) ?? folder;
  const manager: Manager = managerIn(installFolder) ?? MANAGERS.unlocked;
  const manifest = peekManifest(folder);
  const exec = (name: string) =>
    (dependencyOf(manifest, name) === undefined && installFolder !== folder && manager.execOfRoot) ||
    manager.exec;

  const [onInstall, onBuild] = [scriptText(manifest, 'install'), scriptText(manifest, 'build')];
  const byInstall = skipsScripts(folders) ? [`${manager.run} install`] : [];
  const native = compiles(onBuild) ? [] : compiles(onInstall) ? byInstall : ownBuild(folder, manifest, exec);
  const hasBuildScript = isRecord(manifest.scripts) && 'build' in manifest.scripts;
  return {
    env: { ...FROM_SOURCE, ...WITH_LINES, ...manager.env },
    installFolder,
    install: manager.install,
    build: [...native, ...(hasBuildScript ? [`${manager.run} build`] : [])],
    fuzz: `${exec('binding-fuzz')} binding-fuzz`,
  };
}
