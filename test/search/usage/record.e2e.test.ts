import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blamed, cli, entryOf, fuzz } from '../../support/cli.js';
import { addonPath } from '../../support/fixtures.js';
import { runNode } from '../../support/process.js';
import { scratch } from '../../support/scratch.js';
import { expectScriptsToStandAlone, PHRASES, vaultPackage } from './vault.js';

const useOf = (root: string) => `const { loadKey, derive } = require(${JSON.stringify(root)});
  console.log(derive(loadKey(Buffer.from('${PHRASES.key}')), 5));`;

const record = (root: string, cwd: string, ...args: string[]) =>
  cli(['record', root, '--corpus', 'corpus', '--', process.execPath, ...args], { cwd });

test("a fault behind a recorded command's value is found, and its script stands alone", async () => {
  const [root, cwd] = [vaultPackage(), scratch()];
  expect(await record(root, cwd, '-e', `${useOf(root)} process.exitCode = 7;`)).toMatchObject({
    status: 7,
    stdout: '51\n',
    stderr: expect.stringMatching(/Recorded .*corpus now holds the data that the command passed/),
  });
  const run = await fuzz(root, 3000, ['--corpus', 'corpus'], { cwd });
  expect(blamed(run.report)).toEqual(['derive']);
  await expectScriptsToStandAlone(run);
});

const ESM = {
  'package.json': '{ "name": "vault", "type": "module", "main": "index.js" }',
  'index.js': `import { createRequire } from 'node:module';
    const addon = createRequire(import.meta.url)('./addon.node');
    export const loadKey = (bytes) => addon.loadKey(bytes);
    export const derive = async (key, parts) => addon.derive(key, parts);
    export const VERSION = 1;`,
};
const imported = (root: string) => `import { derive, loadKey } from ${JSON.stringify(join(root, 'index.js'))};
  console.log(await derive(loadKey(Buffer.from('${PHRASES.key}')), 5));`;

test.each<[string, Record<string, string>, string, (root: string) => string]>([
  [
    'a child process',
    {},
    'a.cjs',
    (root) =>
      `require('child_process').execFileSync(process.execPath, ['-e', ${JSON.stringify(useOf(root))}], { stdio: 'inherit' })`,
  ],
  [
    'a worker',
    {},
    'a.cjs',
    (root) => `new (require('worker_threads').Worker)(${JSON.stringify(useOf(root))}, { eval: true })`,
  ],
  ['an import of an ES module', ESM, 'a.mjs', imported],
])('the calls of %s are kept', async (_, files, name, sourceOf) => {
  const root = vaultPackage(files, 'vault_fixed');
  const cwd = scratch({ [name]: sourceOf(root) });
  expect(await record(root, cwd, name)).toMatchObject({
    status: 0,
    stdout: '51\n',
    stderr: expect.not.stringContaining('Warning'),
  });
  const { report } = await fuzz(root, 200, ['--corpus', 'corpus', '--surface', 'public'], { cwd });
  expect(entryOf(report, 'derive').status).toBe('passed');
});

test('a command that crashes gives its status, and its last call is kept', async () => {
  const [root, cwd] = [vaultPackage(), scratch()];
  expect((await record(root, cwd, '-e', useOf(root).replace('5)', '0)'))).status).toBe(128 + 8);
  expect(blamed((await fuzz(root, 100, ['--corpus', 'corpus'], { cwd })).report)).toEqual(['derive']);
});

const KEEPER = `const kept = [], ready = Promise.resolve(1), handler = () => 2;
  const quiet = () => { const failed = Promise.reject(new Error('quiet')); failed.catch(() => {}); return failed; };
  module.exports = {
    native: Object.freeze(require('./native.node')),
    keep: (callback) => (kept.push(callback), callback),
    all: () => kept,
    later: (callback) => void setImmediate(callback, null, 3),
    ready: () => ready,
    handler: () => handler,
    self: () => module.exports,
    fail: async (message) => { throw new Error(message); },
    quiet,
  };`;
const OBSERVER = `const keeper = require('./keeper'), { native } = keeper;
  process.on('unhandledRejection', ({ message }) => console.log('unhandled', message));
  const named = () => {}, unnamed = [0].map(() => () => {});
  console.log(keeper.keep(named) === named, keeper.keep(unnamed[0]) === unnamed[0], keeper.all()[1] === unnamed[0]);
  console.log(keeper.ready() === keeper.ready(), keeper.handler() === keeper.handler(), keeper.self() === keeper);
  const { Cursor } = native, made = new Cursor();
  console.log(made.constructor === Cursor, Object.getPrototypeOf(made) === Cursor.prototype, made, Object.keys(made));
  console.log(Object.isFrozen(native), Object.keys(native), keeper.keep, made.isOpen());
  keeper.ready().then(() => console.log('first'));
  Promise.resolve().then(() => console.log('second'));
  keeper.fail('ignored');
  keeper.quiet();
  (async () => await keeper.fail('awaited'))().catch(() => {});
  keeper.later((error, value) => console.log(value));`;

test('a command sees what it sees without record, and a callback that it writes in place is waited for', async () => {
  const cwd = scratch({
    'keeper/package.json': '{ "name": "keeper" }',
    'keeper/index.js': KEEPER,
    'keeper/native.node': readFileSync(addonPath('cursor_fixed')),
    'main.js': OBSERVER,
  });
  const plain = await runNode(['main.js'], { cwd });
  expect(plain).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^(true true true\n){2}[^]*unhandled ignored/),
  });
  expect(await record('./keeper', cwd, 'main.js')).toMatchObject({ status: 0, stdout: plain.stdout });
  const files = readdirSync(join(cwd, 'corpus'), { recursive: true, encoding: 'utf8' });
  const stored = readFileSync(
    join(
      cwd,
      'corpus',
      files.find((name) => name.endsWith('.json'))!,
    ),
    'utf8',
  );
  expect(stored).toContain('"args":[{"kind":"done"}]');
  expect(stored).toContain('Cursor#isOpen');
});

test('a command that never calls the target says so', async () => {
  expect(await record(vaultPackage(), scratch(), '-e', '')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('made no call'),
  });
});

test.each([
  [['--', 'node'], /--corpus/],
  [['--corpus', 'corpus', '--', 'no-such-program'], /Cannot start no-such-program/],
  [['--corpus', 'corpus'], /missing required argument 'command'/],
])('record %j is refused', async (args, message) => {
  expect(await cli(['record', vaultPackage(), ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});
