import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openLog } from '../../src/support/log.js';

let out: string, file: string;
beforeEach(() => {
  out = fs.mkdtempSync(path.join(os.tmpdir(), 'log'));
  file = path.join(out, 'log.ndjson');
});
afterEach(() => {
  vi.restoreAllMocks();
  fs.rmSync(out, { recursive: true });
});

const messages = () =>
  fs
    .readFileSync(file, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).msg);

test('writes JSON lines in place of an earlier log', async () => {
  for (const message of ['first', 'second']) {
    const log = await openLog(out, false);
    log.debug({ address: 1n }, message);
    log.close();
    log.info('after the end');
  }
  expect(messages()).toEqual(['log opened', 'second']);
});

test('keeps half of a surrogate pair', async () => {
  (await openLog(out, false)).info('cut \ud83d');
  expect(messages().at(-1)).toBe('cut \ud83d');
});

test('masks a secret that JSON escapes', async () => {
  const secrets = { areNone: false, text: (text: string) => text.replaceAll('pass"word', '[mask]') };
  (await openLog(out, false, { secrets })).info('got pass"word');
  expect(messages().at(-1)).toBe('got [mask]');
});

test('stops at its limit, and says so', async () => {
  const log = await openLog(out, false, { mostBytes: 2000 });
  for (let count = 0; count < 500; count++) log.info('a line');
  expect(fs.statSync(file).size).toBeLessThanOrEqual(2000);
  expect(messages().at(-1)).toContain('full');
});

test('leaves a foreign file of its name alone', async () => {
  fs.writeFileSync(file, 'mine');
  await expect(openLog(out, false)).rejects.toThrow('did not write it');
  expect(fs.readFileSync(file, 'utf8')).toBe('mine');
});

test('prints readable, inert lines when verbose', async () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  (await openLog(undefined, true)).warn({ entry: 'mask' }, 'died ##[error]');
  expect(write.mock.calls[0]![0]).toMatch(/WARN: died \\x23#\[error\] \{"entry":"mask"\}\n$/);
});
