import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { openCorpus } from '../../../src/search/corpus/corpus.js';
import { startNode, whileRunning } from '../../support/process.js';
import { tempTree } from '../../support/temp-tree.js';

const writer = (dir: string, name: string, runs: number) =>
  startNode([join(import.meta.dirname, 'writer.mjs'), dir, name, String(runs)]);

test('processes that run at once, one of them killed, lose nothing that they saved', async () => {
  const dir = tempTree();
  const [one, other, doomed] = [writer(dir, 'one', 30), writer(dir, 'other', 30), writer(dir, 'doomed', 1e6)];
  await whileRunning(doomed, () => doomed.printed.stdout.includes('\n20\n'));
  doomed.child.kill('SIGKILL');
  const ends = await Promise.all([one.ended, other.ended, doomed.ended]);
  expect(ends.map(({ status, stderr }) => [status, stderr])).toEqual([
    [0, ''],
    [0, ''],
    [null, ''],
  ]);
  const saved = ['one', 'other', 'doomed'].flatMap((name, at) =>
    ends[at].stdout
      .trim()
      .split('\n')
      .map((run) => `${name} ${run}`),
  );
  expect([...openCorpus(dir, { name: 'addon', path: dir }, z.unknown()).load().keys()]).toEqual(
    expect.arrayContaining(saved),
  );
});
