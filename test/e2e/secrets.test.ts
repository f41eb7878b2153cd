import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blamed, cli, findingOf, fuzz } from '../support/cli.js';
import { runNode, type Ended } from '../support/process.js';
import { scratch } from '../support/scratch.js';
import { PHRASES, vaultPackage } from '../search/usage/vault.js';

const hexOf = (text: string) => Buffer.from(text).toString('hex');
const env = { SIGNER: PHRASES.sign, KEY: hexOf(PHRASES.key) };
const PASSED = ['--env', 'SIGNER', '--env', 'KEY'];

/** Even a short piece would show that the search has had the value. */
function expectNoPhrase(folder: string, ...ends: Ended[]) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
  const texts = files.map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'utf8')]);
  const words = Object.values(PHRASES).flatMap((phrase) =>
    phrase.split(' ').filter(({ length }) => length > 5),
  );
  const pieces = new RegExp([...words, ...words.map(hexOf)].join('|'));
  const printed = ends.map(({ stdout, stderr }) => ['printed', stdout + stderr]);
  expect([...texts, ...printed].filter(([, text]) => pieces.test(text)).map(([name]) => name)).toEqual([]);
}

test('a value of --env is in nothing that is written, and its findings recur when it is passed again', async () => {
  const root = vaultPackage({
    'index.js': `const addon = require('./addon.node');
      console.log('signing as', process.env.SIGNER);
      module.exports = Object.assign(addon, { refuse() { throw new Error('not for ' + process.env.SIGNER); } });`,
    'test/use.js': `const vault = require('..');
      vault.sign(process.env.SIGNER, 4);
      vault.derive(vault.loadKey(Buffer.from(process.env.KEY, 'hex')), 5);`,
  });
  const cwd = scratch();
  const place = { cwd, env: { ...env, GITHUB_STEP_SUMMARY: join(cwd, 'summary.md') } };
  const run = await fuzz(root, 3000, [...PASSED, '--corpus', 'corpus', '--verbose'], place);
  expect(blamed(run.report)).toEqual(['derive', 'sign']);
  for (const name of ['derive', 'sign']) {
    const script = join(run.out, findingOf(run.report, name).repro);
    expect((await runNode([script], { cwd: scratch(), env })).signal).toBe('SIGFPE');
    expect((await runNode([script], { cwd: scratch() })).stderr).toContain('needs the variable');
  }
  const replayed = await cli(['replay', run.out, ...PASSED], place);
  expect(replayed.status).toBe(1);
  expect(await cli(['replay', run.out], place)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/needs a value for --env (KEY|SIGNER)/),
  });
  const accepted = await cli(['accept', run.out], place);
  expectNoPhrase(cwd, run, replayed, accepted);

  const states = async (args: string[]) => {
    const { report } = await fuzz(root, 20, ['--corpus', 'corpus', '--without=usage', ...args], place);
    return report.baseline?.entries.map(({ state }) => state);
  };
  expect(await states([])).not.toContain('mended');
  expect(await states(PASSED)).toEqual(['still-there', 'still-there']);
});

test("so it is for the config file's samples, for a recorded command and for an error", async () => {
  const root = vaultPackage();
  const cwd = scratch();
  const config = { env: [`SIGNER=${PHRASES.sign}`], entries: { sign: { samples: [[PHRASES.sign, 4]] } } };
  const args = [
    '--config',
    join(scratch({ 'a.json': JSON.stringify(config) }), 'a.json'),
    '--corpus',
    'corpus',
  ];
  const command = `require(${JSON.stringify(root)}).loadKey(Buffer.from(process.env.KEY, 'hex'))`;
  await cli(['record', root, ...args, '--env', 'KEY', '--', process.execPath, '-e', command], { cwd, env });
  const run = await fuzz(root, 2000, [...args, '--env', 'KEY'], { cwd, env });
  expect(blamed(run.report)).toEqual(['derive', 'sign']);

  const dying = vaultPackage({
    'index.js': 'console.error(process.env.SIGNER); throw new Error(process.env.SIGNER);',
  });
  const failed = await cli(['list', dying, '--surface', 'public', ...PASSED], { cwd, env });
  expect(failed.stderr).toContain('[env:SIGNER#');
  expectNoPhrase(cwd, run, failed);
});
