// Installs the product as a user does, into projects that are removed when the test file ends.
import { execFile } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { platformName } from '../../src/executor/probe/layout.js';
import { scratch } from './scratch.js';

const root = scratch();
export const cache = join(root, 'my caché');

export function run(cwd: string, file: string, args: string[], env = {}) {
  const settings = {
    MAKEFLAGS: 'CXXFLAGS.target=-O0',
    XDG_CACHE_HOME: cache,
    npm_config_prefer_offline: 'true',
  };
  return promisify(execFile)(file, args, { cwd, env: { ...process.env, ...settings, ...env } });
}

export async function install(name: string, ...args: string[]) {
  const project = join(root, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await run(project, 'npm', ['install', '--no-audit', '--no-fund', ...args]);
  return join(project, 'node_modules/binding-fuzz');
}

/** What the installed copy finds, and whether that can confine. */
export async function locate(installed: string, env = {}) {
  const script = `
    import { locateProbe } from './dist/executor/probe/locate.js';
    import { sandboxSupport } from './dist/executor/sandbox/support.js';
    const probe = locateProbe();
    console.log(JSON.stringify({ ...probe, confines: 'addon' in probe && sandboxSupport(probe).available }));`;
  const { stdout, stderr } = await run(
    installed,
    process.execPath,
    ['--input-type=module', '-e', script],
    env,
  );
  return { ...JSON.parse(stdout), stderr };
}

export const prebuilt = (installed: string, name: string) =>
  join(installed, 'prebuilds', platformName(), name);
