import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PRODUCT_ROOT } from '../src/support/product.js';
import { platformName } from '../src/executor/probe/layout.js';
import { git } from './support/git.js';

/** Two of these steps compile the probe. */
const SLOW = 400_000;
const SOURCES = [
  '.gitignore',
  'native',
  'package-lock.json',
  'package.json',
  'scripts',
  'src',
  'tsconfig.json',
];

const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'packaging-')));
const checkout = join(root, 'checkout');
const cache = join(root, 'my caché');

function run(cwd: string, file: string, args: string[], env = {}) {
  const settings = {
    MAKEFLAGS: 'CXXFLAGS.target=-O0',
    XDG_CACHE_HOME: cache,
    npm_config_prefer_offline: 'true',
  };
  return promisify(execFile)(file, args, { cwd, env: { ...process.env, ...settings, ...env } });
}

async function install(name: string, ...args: string[]) {
  const project = join(root, name);
  fs.mkdirSync(project);
  fs.writeFileSync(join(project, 'package.json'), '{}');
  await run(project, 'npm', ['install', '--no-audit', '--no-fund', ...args]);
  return join(project, 'node_modules/binding-fuzz');
}

/** What the installed copy finds, and whether that can confine. */
async function locate(installed: string, env = {}) {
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

const prebuilt = (installed: string, name: string) => join(installed, 'prebuilds', platformName(), name);

let fromGit: string;

beforeAll(async () => {
  for (const name of SOURCES) fs.cpSync(join(PRODUCT_ROOT, name), join(checkout, name), { recursive: true });
  for (const args of [['init'], ['add', ...SOURCES], ['commit', '-m', 'Test']]) git(checkout, ...args);
  fromGit = await install('from-git', `git+${pathToFileURL(checkout)}`);
}, SLOW);
afterAll(() => fs.rmSync(root, { recursive: true }), SLOW);

test('the lock file names no registry', () => {
  expect(fs.readFileSync(join(PRODUCT_ROOT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});

describe('the tarball, installed without scripts', { timeout: SLOW }, () => {
  let installed: string;

  beforeAll(async () => {
    // npm has built and packed the git checkout already, and a second build would only take time.
    const folder = join(root, 'packed');
    fs.cpSync(fromGit, join(folder, 'package'), { recursive: true });
    await run(folder, 'tar', ['czf', 'package.tgz', 'package']);
    installed = await install('my projét', '--ignore-scripts', join(folder, 'package.tgz'));
  }, SLOW);

  test('uses its prebuilt probe', async () => {
    const [addon, launcher] = [prebuilt(installed, 'binding_fuzz.node'), prebuilt(installed, 'launcher')];
    expect(await locate(installed)).toEqual({ addon, launcher, confines: true, stderr: '' });
    expect(fs.existsSync(cache)).toBe(false);
  });

  test('brings no package that has an install script, which pnpm would refuse', () => {
    const { packages } = JSON.parse(fs.readFileSync(join(installed, '../../package-lock.json'), 'utf8'));
    expect(Object.keys(packages).filter((name) => packages[name].hasInstallScript)).toEqual([]);
  });

  test('compiles nothing when a lock file installs it', async () => {
    const project = join(installed, '../..');
    await run(project, 'npm', ['ci', '--no-audit', '--no-fund'], { CC: 'false', CXX: 'false' });
    expect(fs.readdirSync(installed)).not.toContain('binding.gyp');
    expect(await locate(installed)).toMatchObject({ addon: prebuilt(installed, 'binding_fuzz.node') });
  });

  test('copies a launcher that lost its executable bit', async () => {
    fs.chmodSync(prebuilt(installed, 'launcher'), 0o444);
    const [addon, launcher] = [prebuilt(installed, 'binding_fuzz.node'), expect.stringContaining(cache)];
    expect(await locate(installed)).toEqual({ addon, launcher, confines: true, stderr: '' });
  });

  test('says what is missing when it can neither load nor build the probe', async () => {
    fs.writeFileSync(prebuilt(installed, 'binding_fuzz.node'), 'spoiled');
    const { unavailable } = await locate(installed, { CXX: 'no-such-compiler' });
    expect(unavailable).toMatch(/needs python3, make and a C\+\+17 compiler.*no-such-compiler/s);
  });

  test("builds a spoiled probe once, outside the install folder and without the job's sanitizer", async () => {
    fs.writeFileSync(prebuilt(installed, 'binding_fuzz.node'), 'spoiled');
    const files = fs.readdirSync(installed, { recursive: true });
    const built = {
      addon: expect.stringContaining(cache),
      launcher: expect.stringContaining(cache),
      confines: true,
    };
    const flag = '-fsanitize=address';
    const job = { CXXFLAGS: flag, CPPFLAGS: flag, LDFLAGS: flag, CXX: `c++ ${flag}` };
    expect(await locate(installed, job)).toEqual({
      ...built,
      stderr: expect.stringContaining('building one'),
    });
    expect(await locate(installed)).toEqual({ ...built, stderr: '' });
    expect(fs.readdirSync(installed, { recursive: true })).toEqual(files);
  });
});

test('a git URL installs with a probe', async () => {
  expect(await locate(fromGit)).toMatchObject({
    addon: prebuilt(fromGit, 'binding_fuzz.node'),
    confines: true,
  });
});
