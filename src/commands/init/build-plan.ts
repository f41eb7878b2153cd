// How a fresh clone of a project installs its dependencies, and builds its addon from source.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isFile, isInside, readText, upFrom } from '../../support/files.js';
import { isRecord } from '../../support/unknown.js';
import { peekManifest, type Manifest } from '../../target/manifest.js';
import { managerIn, UNLOCKED } from './managers.js';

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

/** An install runs each of these that exists. */
const ON_INSTALL = ['preinstall', 'install', 'postinstall'];
/** A script that names one of these compiles the addon. */
const COMPILES = /\b(node-gyp|node-pre-gyp|prebuildify|prebuild|cmake-js|napi build|neon build|cargo)\b/;
/** These may be followed by a compilation, but are none. */
const ONLY_FETCHES = /\bprebuild-install\b/g;

/** The version or place from which the manifest takes a package. */
export function dependencyOf({ dependencies, devDependencies }: Manifest, name: string): string | undefined {
  const [found] = [dependencies, devDependencies].flatMap((all) => (isRecord(all) && all[name]) || []);
  return typeof found === 'string' ? found : undefined;
}

/** The text of a script and of those that it runs by name. `withHooks` adds the `pre` and `post` scripts of each. */
function scriptText({ scripts }: Manifest, name: string, withHooks: boolean): string {
  const all = isRecord(scripts) ? scripts : {};
  const textOf = (one: string) => (typeof all[one] === 'string' ? all[one] : '');
  const runBy = (one: string) =>
    textOf(one) === '' ? [] : withHooks ? [`pre${one}`, one, `post${one}`] : [one];
  const names = new Set(runBy(name));
  for (const one of names)
    for (const named of textOf(one)
      .split(/[\s;&|]+/)
      .flatMap(runBy))
      names.add(named);
  return [...names].map(textOf).join(' ');
}

function skipsScripts(folders: string[], job: NodeJS.ProcessEnv): boolean {
  const files = folders
    .flatMap((folder) => ['.npmrc', '.yarnrc'].map((name) => join(folder, name)))
    .filter(isFile);
  return (
    (job.npm_config_ignore_scripts ?? job.NPM_CONFIG_IGNORE_SCRIPTS) === 'true' ||
    files.some((file) => /^\s*(--)?ignore-scripts\W+true/m.test(readText(file)))
  );
}

/** cmake-js sets CMake's flags for C++ itself, so `CXXFLAGS` is lost unless it is part of the compiler's command. */
const forCMake = ({ CXX, CXXFLAGS = WITH_LINES.CXXFLAGS }: NodeJS.ProcessEnv) => ({
  CXX: `${CXX || 'c++'} ${CXXFLAGS}`,
});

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

/** `root` is the repository's. `job` holds the variables that are set already, where those are known. */
export function planBuild(folder: string, root: string, job: NodeJS.ProcessEnv = {}): BuildPlan {
  const folders = upFrom(folder).filter((one) => isInside(root, one));
  const installFolder = folders.find((one) => managerIn(one)) ?? folder;
  const manager = managerIn(installFolder) ?? UNLOCKED;
  const manifest = peekManifest(folder);
  const exec = (name: string) =>
    (dependencyOf(manifest, name) === undefined && installFolder !== folder && manager.execOfRoot) ||
    manager.exec;

  const areSkipped = skipsScripts(folders, job);
  const compiles = (name: string) =>
    COMPILES.test(scriptText(manifest, name, manager.runsHooks && !areSkipped).replace(ONLY_FETCHES, ''));
  const onInstall = ON_INSTALL.filter(compiles);
  const byInstall = areSkipped ? onInstall.map((name) => `${manager.run} ${name}`) : [];
  const native = compiles('build') ? [] : onInstall.length > 0 ? byInstall : ownBuild(folder, manifest, exec);
  const hasBuildScript = isRecord(manifest.scripts) && 'build' in manifest.scripts;
  const usesCMake = isFile(join(folder, 'CMakeLists.txt')) || dependencyOf(manifest, 'cmake-js');
  // The job's own flags, such as those of a sanitizer, win.
  const unset = Object.entries({ ...FROM_SOURCE, ...WITH_LINES, ...manager.env }).filter(
    ([name]) => job[name] === undefined,
  );
  return {
    env: { ...Object.fromEntries(unset), ...(usesCMake && forCMake(job)) },
    installFolder,
    install: manager.install,
    build: [...native, ...(hasBuildScript ? [`${manager.run} build`] : [])],
    fuzz: `${exec('binding-fuzz')} binding-fuzz`,
  };
}
