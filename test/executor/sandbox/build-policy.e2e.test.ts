import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { locateProbe, type ProbeFiles } from '../../../src/executor/probe/locate.js';
import { buildPolicy, type PolicyRequest } from '../../../src/executor/sandbox/build-policy.js';
import { confinedCommand } from '../../../src/executor/sandbox/command.js';
import { isInside } from '../../../src/support/files.js';
import { UsageError } from '../../../src/support/usage-error.js';
import { git } from '../../support/git.js';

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

/** Those of the files that a confined Node can read. */
function readable(targets: string[], files: string[], more: Partial<PolicyRequest> = {}): string[] {
  const script = `
    const reads = (file) => { try { return !!fs.readFileSync(path.join(${JSON.stringify(root)}, file)); } catch {} };
    JSON.stringify(${JSON.stringify(files)}.filter(reads))`;
  const { file, args } = confinedCommand(probe, policyFor(targets, more), ['-p', script]);
  return JSON.parse(execFileSync(file, args, { encoding: 'utf8' }));
}

const filled = (files: string[]) => Object.fromEntries(files.map((file) => [file, '1']));
const within = (folder: string, files: string[]) => files.map((file) => `${folder}/${file}`);

test.each(['a repository', 'a copy without .git'])(
  'private files are closed in %s, and build output is not',
  (sort) => {
    const open = within('app', [
      ...[
        'README.md',
        'test/a.js',
        'test/kept.pem',
        'build/Release/table.dat',
        'dist/data.json',
        'loader.js',
      ],
      ...['made/main.js', 'made/words.txt', 'models/small.bin', 'plugins/libx.so.1', '.assets/font.ttf'],
      ...['node_modules/.store/a.js', 'out/part.js'],
    ]);
    const closed = within('app', [
      ...['.env', '.env.node', '.npmrc', '.aws/credentials', 'test/.env', 'test/key.pem', 'test/local.json'],
      ...['dist/.env', 'plugins/licence', 'secrets.js', 'secrets.json', 'models/draft.bin', 'models/own/key'],
      ...['lib/key.pem', 'tmp/copy/data'],
    ]);
    const links = { 'app/test/env': '->app/.env', 'app/dist/keys': '->app/.aws', 'app/home': '->.ssh' };
    const throughLinks = within('app', ['test/env', 'dist/keys/credentials', 'home/id']);
    const ignored = '*.pem build/ dist made loader.js secrets.* models/*.bin plugins tmp out/* node_modules';
    write({
      ...filled([...open, ...closed]),
      ...links,
      'app/package.json': JSON.stringify({
        name: 'app',
        exports: { '.': './index.js', './made': './made/main.js' },
        files: ['models', '!models/draft.bin', '.assets'],
      }),
      'app/index.js': "module.exports = require('./loader') + require('fs').readdirSync(__dirname).length",
      'app/.gitignore': ignored.replaceAll(' ', '\n'),
      'app/test/.gitignore': 'local.json\n!kept.pem',
      'app/models/own/.gitignore': 'key',
    });
    if (sort === 'a repository') git(at('app'), 'init');
    expect(readable(['app'], [...open, ...closed, ...throughLinks, 'app/.git/HEAD'])).toEqual(open);
    expect(readable(['app'], closed, { read: [at('app/.aws')] })).toEqual(['app/.aws/credentials']);
  },
);

test("a clone's and a user's own rules count, and a committed file is not ignored", () => {
  const files = within('app', ['sample.db', 'mine.db', 'excluded', 'everywhere']);
  write({ ...filled(files), 'app/package.json': '{"name":"app"}', 'app/.gitignore': '*.db' });
  git(at('app'), 'init');
  git(at('app'), 'add', '--force', 'sample.db');
  write({ 'app/.git/info/exclude': 'excluded', rules: 'everywhere' });
  git(at('app'), 'config', 'core.excludesFile', at('rules'));
  expect(readable(['app'], files)).toEqual(['app/sample.db']);
});

test('neither a link nor a search path opens the private files of a monorepo', () => {
  const open = within('repo', ['packages/util/index.js', 'packages/util/dist/a.json', 'libs/data']);
  const closed = within('repo', [
    ...['.env', 'token.txt', 'packages/app/.env', 'packages/app/token.txt'],
    ...['packages/util/.env', 'packages/util/token.txt'],
  ]);
  write({
    ...filled([...open, ...closed]),
    'repo/.gitignore': 'token.txt\ndist\nlibs',
    'repo/packages/app/package.json': '{"name":"app"}',
    'repo/node_modules/util': '->repo/packages/util',
  });
  git(at('repo'), 'init');
  compile('repo/libs/libone.so', 'int one() { return 1; }');
  compileAddon(
    'repo/packages/app/a.node',
    'repo/libs',
    '-Wl,-rpath,$ORIGIN:$ORIGIN/../..:$ORIGIN/../../libs',
  );
  for (const target of ['repo/packages/app', 'repo/packages/app/a.node'])
    expect(readable([target], [...open, ...closed])).toEqual(open);
});

test('a package in an ignored folder is judged by its own rules', () => {
  const files = within('repo/tmp/app', ['data.txt', 'key']);
  write({ ...filled(files), 'repo/.gitignore': 'tmp', 'repo/tmp/app/.gitignore': 'key' });
  git(at('repo'), 'init');
  expect(readable(['repo/tmp/app'], files)).toEqual(['repo/tmp/app/data.txt']);
});
