import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build } from '../causes/causes.js';
import { findingOf, fuzzThoroughly } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

async function run(fixed: number) {
  const cwd = scratch();
  copyFileSync(await build('misdeclared', fixed), join(cwd, 'addon.node'));
  const files = {
    'package.json': JSON.stringify({ name: 'misdeclared', main: 'index.js', types: 'index.d.ts' }),
    'index.js': "module.exports = require('./addon.node');",
    'index.d.ts': ['period(size: number)', 'span(size: number)', 'colour(name: string)']
      .map((head) => `export function ${head}: number;`)
      .join('\n'),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return (await fuzzThoroughly('.', 1000, [], { cwd })).report;
}

test('a declared type is advised only if the binary takes it', async () => {
  const report = await run(0);
  expect(findingOf(report, 'period')).toMatchObject({ kind: 'assertion', explanation: null });
  const ofSpan = report.findings.filter((one) => one.function === 'span');
  expect(ofSpan.map(({ explanation }) => explanation?.mend).sort()).toEqual([
    expect.stringContaining('argument 0 is a string'),
    undefined,
  ]);
  expect(findingOf(report, 'colour').explanation.mend).toContain('argument 0 is a string');
  expect((await run(1)).findings).toEqual([]);
});
