import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blamed, fuzzThoroughly } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { build } from './build.js';

test.each([
  { defines: [], found: ['separator'] },
  { defines: ['FIXED'], found: [] },
])('only a crash that needs a refusal is put down to the sandbox: $defines', async ({ defines, found }) => {
  const hidden = join(scratch({ table: 'x' }), 'table');
  const { report } = await fuzzThoroughly(await build('refused', `HIDDEN="${hidden}"`, ...defines), 300);
  expect(blamed(report)).toEqual(found);
  const notes = report.notes.filter(({ kind }) => kind === 'sandbox');
  expect(Object.fromEntries(notes.map((note) => [note.function, note.message]))).toEqual({
    firstEntry: expect.stringContaining(`openat ${hidden}`),
    protect: expect.stringContaining('chmod'),
  });
});
