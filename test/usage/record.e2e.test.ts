import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blamed, cli, entryOf, fuzz } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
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
  expect(await record(root, cwd, name)).toMatchObject({ status: 0, stdout: '51\n' });
  const { report } = await fuzz(root, 200, ['--corpus', 'corpus', '--surface', 'public'], { cwd });
  expect(entryOf(report, 'derive').status).toBe('passed');
});

test('a command that crashes gives its status, and its last call is kept', async () => {
  const [root, cwd] = [vaultPackage(), scratch()];
  expect((await record(root, cwd, '-e', useOf(root).replace('5)', '0)'))).status).toBe(128 + 8);
  expect(blamed((await fuzz(root, 100, ['--corpus', 'corpus'], { cwd })).report)).toEqual(['derive']);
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
