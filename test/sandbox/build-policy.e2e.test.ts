import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { locateProbe, type ProbeFiles } from '../../src/probe/locate.js';
import { buildPolicy, type PolicyRequest } from '../../src/sandbox/build-policy.js';
import { confinedCommand } from '../../src/sandbox/command.js';
import { isInside } from '../../src/support/files.js';
import { UsageError } from '../../src/support/usage-error.js';

const probe = locateProbe() as ProbeFiles;
let root: string;
const at = (path: string) => join(root, path);

beforeEach(() => {
  root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'policy é ')));
  vi.stubEnv('HOME', root);
  write({ '.ssh/id': 'secret', 'notes/todo': 'secret' });
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(root, { recursive: true });
});

function write(files: Record<string, string>) {
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    if (content.startsWith('->')) fs.symlinkSync(at(content.slice(2)), at(path));
    else fs.writeFileSync(at(path), content);
  }
}

function compile(path: string, source: string, ...flags: string[]) {
  fs.mkdirSync(dirname(at(path)), { recursive: true });
  execFileSync('cc', ['-shared', '-fPIC', '-o', at(path), '-xc', '-', ...flags], { input: source });
}

/** An addon that loads only if it finds libone.so in `folder`. */
function compileAddon(path: string, folder: string, ...flags: string[]) {
  const source =
    'int one(); void* napi_register_module_v1(void* env, void* exports) { one(); return exports; }';
  compile(path, source, `-L${at(folder)}`, '-lone', ...flags);
}

function policyFor(targets: string[], more: Partial<PolicyRequest> = {}) {
  return buildPolicy({ targets: targets.map(at), scratch: [], read: [], write: [], env: {}, ...more });
}

function opens(paths: string[], file: string) {
  return paths.some((path) => isInside(path, file));
}

/** Requires the target in a confined Node, which must not be able to read the secrets beside it. */
function load(target: string, env = {}) {
  const script = `
    require(${JSON.stringify(probe.addon)}).finishConfinement(false);
    assert.throws(() => fs.readFileSync(${JSON.stringify(at('.ssh/id'))}), /EACCES/);
    JSON.stringify(require(${JSON.stringify(at(target))}))`;
  const { file, args } = confinedCommand(probe, policyFor([target], { env }), ['-p', script]);
  const { stdout, stderr } = spawnSync(file, args, { env, encoding: 'utf8' });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test('a workspace package loads its hoisted, linked and pnpm dependencies, and no more', () => {
  write({
    'repo/package.json': '{}',
    'repo/.env': 'secret',
    'repo/packages/app/package.json': '{"name":"app"}',
    'repo/packages/app/index.js':
      'module.exports = ["hoisted", "@own/linked", "stored"].map((n) => require(n))',
    'repo/node_modules/hoisted/index.js': 'module.exports = 1',
    'repo/node_modules/@own/linked': '->repo/packages/linked',
    'repo/packages/linked/index.js': 'module.exports = 2',
    'repo/packages/app/node_modules/stored': '->store/stored@1/node_modules/stored',
    'store/stored@1/node_modules/stored/index.js': 'module.exports = require("deep")',
    'store/stored@1/node_modules/deep': '->store/deep@1/node_modules/deep',
    'store/deep@1/node_modules/deep/index.js': 'module.exports = 3',
    'store/deep@1/node_modules/cycle': '->store/stored@1/node_modules/stored',
    'repo/node_modules/dangling': '->nothing',
    'repo/node_modules/home': '->.',
  });
  expect(load('repo/packages/app')).toEqual([1, 2, 3]);
  const { read } = policyFor(['repo/packages/app']);
  expect(opens(read, at('repo/package.json'))).toBe(true);
  expect(opens(read, at('repo/.env'))).toBe(false);
});

test('a binary opens the named package around it', () => {
  write({ 'app/package.json': '{"name":"app"}', 'app/build/package.json': '{}', 'app/build/a.node': '' });
  expect(policyFor(['app/build/a.node']).read).toContain(at('app'));
});

test.each(['app', 'app/index.node'])('%s finds libraries through one RUNPATH after another', (target) => {
  compile('far/libtwo.so', 'int two() { return 2; }');
  compile(
    'near/libone.so',
    'int two(); int one() { return two(); }',
    `-L${at('far')}`,
    '-ltwo',
    `-Wl,-rpath,${at('far')}`,
  );
  compileAddon('app/index.node', 'near', '-Wl,-rpath,$ORIGIN/../near');
  expect(load(target)).toEqual({});
});

test('LD_LIBRARY_PATH is opened', () => {
  compile('libs/libone.so', 'int one() { return 1; }');
  compileAddon('app/a.node', 'libs');
  expect(load('app/a.node', { LD_LIBRARY_PATH: `:${at('libs')}` })).toEqual({});
});

test('a binary directly in the home folder opens only itself and its libraries', () => {
  write({ 'package.json': '{"name":"unrelated"}' });
  compile('libone.so', 'int one() { return 1; }');
  compileAddon('a.node', '.', '-Wl,-rpath,$ORIGIN');
  expect(load('a.node')).toEqual({});
  expect(opens(policyFor(['a.node']).read, at('notes/todo'))).toBe(false);
});

test('a package that is the home folder loads without its hidden files', () => {
  write({ 'package.json': '{"name":"home","main":"lib/main.js"}', 'lib/main.js': 'module.exports = 1' });
  expect(load('.')).toBe(1);
});

test('no search path opens the secrets of the system', () => {
  const { read, write } = policyFor([], { env: { LD_LIBRARY_PATH: `/:/etc:${root}:${tmpdir()}` } });
  for (const secret of ['/etc/shadow', '/etc/ssl/private/key', '/dev/tty', at('.ssh/id')]) {
    expect(opens(read, secret), secret).toBe(false);
  }
  expect(write).toEqual(['/dev/null']);
});

test('what the user names is opened as it is, and must exist', () => {
  const { read, write } = policyFor([], { read: [root], write: [at('notes')] });
  expect(read).toContain(root);
  expect(write).toContain(at('notes'));
  expect(() => policyFor([], { write: [at('missing')] })).toThrow(UsageError);
  expect(() => policyFor([], { read: [at('missing')] })).toThrow(/missing for reading.*Create it/);
});
