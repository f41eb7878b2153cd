// Every released command still takes every released flag.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cli } from '../support/cli.js';
import { ROOT } from '../support/fixtures.js';
import { type RedisServer, startRedis } from '../support/redis.js';
import { scratch } from '../support/scratch.js';
import { COMMANDS, type Flag, REDIS } from './interface/commands.js';
import { STORED, readJson } from './support/stored.js';

let redis: RedisServer;
beforeAll(async () => void (redis = await startRedis()));
afterAll(() => redis.stop());

const wordsOf = (command: string) => (command === 'fuzz' ? [] : [command]);

function goodUse(flag: Flag): string[] {
  if (flag.good === undefined) return [flag.name];
  return [flag.name, flag === REDIS ? redis.url : flag.good];
}

function place() {
  const cwd = scratch({ 'settings.json': '{}', 'types.d.ts': '', 'library.h': '' });
  cpSync(join(STORED, 'report'), join(cwd, 'report'), { recursive: true });
  return { cwd };
}

test.each(Object.entries(COMMANDS))(
  'the help of %s has its flags and their defaults',
  async (command, flags) => {
    const { status, stdout } = await cli([...wordsOf(command), '--help']);
    expect(status).toBe(0);
    expect(stdout).toContain(['Usage: binding-fuzz', ...wordsOf(command)].join(' '));
    const rows = stdout.split(/^ {2}(?:-\w, )?(?=--)/m).map((row) => row.replace(/\s+/g, ' '));
    for (const flag of flags) {
      const row = rows.find((one) => one.startsWith(`${flag.name} `));
      expect(row, flag.name).toBeDefined();
      expect(row!.startsWith(`${flag.name} <`), `${flag.name} takes a value`).toBe(flag.good !== undefined);
      if (flag.default) expect(row).toContain(`default: ${flag.default}`);
    }
  },
);

// Its operand is missing, so a command gets past its flags and loads nothing.
// No GPU is needed, and nothing runs unconfined.
test.each([
  ['fuzz', './missing.node'],
  ['list', './missing.node'],
  ['worker', './missing.node'],
  ['replay', 'report'],
  ['merge', 'missing'],
  ['accept', 'missing'],
])('%s takes all of its flags at once', async (command, operand) => {
  const { status, stderr } = await cli(
    [...wordsOf(command), operand, ...COMMANDS[command].flatMap(goodUse)],
    place(),
  );
  expect(status).toBe(2);
  expect(stderr).toMatch(/missing(\.node|\/report\.json)/);
});

describe('a bad value gives status 2', () => {
  test.each(COMMANDS.fuzz.filter(({ bad }) => bad !== undefined))('$name', async (flag) => {
    // A flag that is not repeatable would forget the first value.
    const again = flag.isRepeatable ? goodUse(flag) : [];
    const { status, stderr } = await cli(['./missing.node', flag.name, flag.bad!, ...again], place());
    expect(status).toBe(2);
    expect(stderr).toContain(`${flag.name}:`);
  });
});

test('accept takes ids, and --entry more than once', async () => {
  const { cwd } = place();
  const flags = [
    '--entry',
    'add',
    '--entry',
    'level*',
    '--cause',
    '--reason',
    'why',
    '--baseline',
    'own.json',
  ];
  expect((await cli(['accept', 'report', '04d4b31e2ea8', ...flags], { cwd })).status).toBe(0);
  expect(readJson(cwd, 'own.json')).toMatchObject({
    patterns: [{ entry: 'add' }, { entry: 'level*' }],
    accepted: [{ id: '04d4b31e2ea8', by: 'cause', reason: 'why' }],
  });
});

test.each(['--version', '-V'])('%s prints the version', async (flag) => {
  expect(await cli([flag])).toMatchObject({
    status: 0,
    stdout: `${readJson(ROOT, 'package.json').version}\n`,
  });
});

test.each(['-h', 'help list'])('%s prints help', async (words) => {
  expect(await cli(words.split(' '))).toMatchObject({ status: 0, stdout: expect.stringContaining('--only') });
});
