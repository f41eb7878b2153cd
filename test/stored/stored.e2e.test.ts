// format-1/ holds files as users store them. They never change: a later format gets a folder beside it.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as library from '../../src/index.js';
import { AMPLE_TIME, cli } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';

const STORED = join(import.meta.dirname, 'format-1');
const read = (...path: string[]) => fs.readFileSync(join(...path), 'utf8');

function project() {
  const cwd = scratch({ 'codec.node': fs.readFileSync(addonPath('codec')) });
  fs.cpSync(STORED, cwd, { recursive: true });
  return cwd;
}

describe.concurrent('format 1', () => {
  test('its config, baseline and corpus serve a run', async () => {
    const cwd = project();
    expect((await cli(['--calls', '3', '--time', AMPLE_TIME], { cwd })).status).toBe(0);
    const report = JSON.parse(read(cwd, 'binding-fuzz-report/report.json'));
    expect(report).toMatchObject({ seed: 1, notes: [] });
    expect(report.baseline.entries).toMatchObject([
      { function: 'blockCount', state: 'still-there', reason: 'unchecked by design' },
      { function: 'levelWindow', state: 'still-there' },
    ]);
    // One call of each entry is accepted only if it comes from the corpus or the config file.
    expect(report.totals).toMatchObject({ calls: 3, accepted: 3 });
  });

  test('its findings replay', async () => {
    const cwd = project();
    expect((await cli(['replay', 'report', '--against', 'codec.node'], { cwd })).stdout).toMatch(/2 of 2/);
    expect((await cli(['replay', 'report', '--against', addonPath('codec_fixed')], { cwd })).status).toBe(0);
  });

  test('its report merges whole, and names the items of its baseline', async () => {
    const cwd = project();
    const stored = JSON.parse(read(cwd, 'report/report.json'));
    const { report } = await library.merge([join(cwd, 'report')], join(cwd, 'merged'));
    expect(report).toMatchObject({ functions: stored.functions, findings: stored.findings });

    stored.baseline.entries[0].state = 'mended';
    fs.writeFileSync(join(cwd, 'report/report.json'), JSON.stringify(stored));
    const { dropped } = await library.accept('report', [], { cwd, prune: true });
    expect(dropped).toEqual([{ function: 'blockCount', kind: 'arithmetic' }]);
  });
});
