// The package managers, and how to tell which one a project uses.
import { join } from 'node:path';
import { isFile, readText } from '../../support/files.js';
import { peekManifest } from '../../target/manifest.js';

export interface Manager {
  install: string[];
  run: string;
  /** Whether `run` also runs a script's `pre` and `post` scripts. */
  runsHooks: boolean;
  /** Runs a program of a dependency. */
  exec: string;
  /** The same, for one that only the root of the workspaces depends on. */
  execOfRoot?: string;
  env?: Record<string, string>;
}

const NPM: Manager = { install: ['npm ci'], run: 'npm run', runsHooks: true, exec: 'npx --no --' };
const YARN_1: Manager = {
  install: ['yarn install --frozen-lockfile'],
  run: 'yarn run',
  runsHooks: true,
  exec: 'yarn run',
};
export const UNLOCKED: Manager = { ...NPM, install: ['npm install'] };

/** The release that goes with each format of a lock file. pnpm 11 refuses installs that 9 and 10 allow, in the same format. */
const PNPM_BY_LOCK: Record<string, string> = { 5: '7', 6: '8', 9: '10' };
const YARN_BY_LOCK: Record<string, string> = { 4: '2', 5: '3', 6: '3' };

const textOf = (file: string) => (isFile(file) ? readText(file) : '');
const pinIn = (folder: string) => /@(\d+)/.exec(String(peekManifest(folder).packageManager))?.[1];

/** Where the project pins no version, Corepack would take the latest pnpm, or Yarn 1. */
const corepack = (folder: string, release: string) => [
  'corepack enable',
  ...(pinIn(folder) ? [] : [`corepack install --global ${release}`]),
];

function pnpmIn(folder: string, lock: string): Manager {
  const installedBy = /packageManager\W+pnpm@(\d+)/.exec(
    textOf(join(folder, 'node_modules/.modules.yaml')),
  )?.[1];
  const format = /^lockfileVersion\W+(\d+)/m.exec(lock)?.[1] ?? '9';
  const major = pinIn(folder) ?? installedBy ?? PNPM_BY_LOCK[format] ?? 'latest';
  return {
    install: [...corepack(folder, `pnpm@${major}`), 'pnpm install --frozen-lockfile'],
    run: 'pnpm run',
    runsHooks: !['7', '8'].includes(major),
    exec: 'pnpm exec',
  };
}

function modernYarnIn(folder: string, lock: string): Manager {
  const format = /^__metadata:\s+version: (\d+)/m.exec(lock)?.[1] ?? '';
  return {
    install: [...corepack(folder, `yarn@${YARN_BY_LOCK[format] ?? '4'}`), 'yarn install --immutable'],
    run: 'yarn run',
    runsHooks: false,
    exec: 'yarn run',
    execOfRoot: 'yarn run --top-level',
    // Children cannot load packages through Plug'n'Play.
    env: { YARN_NODE_LINKER: 'node-modules' },
  };
}

/** Undefined if the folder has no lock file. */
export function managerIn(folder: string): Manager | undefined {
  const has = (name: string) => isFile(join(folder, name));
  if (has('package-lock.json') || has('npm-shrinkwrap.json')) return NPM;
  if (has('pnpm-lock.yaml')) return pnpmIn(folder, readText(join(folder, 'pnpm-lock.yaml')));
  if (!has('yarn.lock')) return undefined;
  const lock = readText(join(folder, 'yarn.lock'));
  return has('.yarnrc.yml') || lock.includes('__metadata:') ? modernYarnIn(folder, lock) : YARN_1;
}
