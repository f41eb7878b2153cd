// format-1-of-0.2/ holds what release 0.2 stored, with the fields that it added to the format. It never changes.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as library from '../../src/index.js';
import { cli, fuzzThoroughly } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';

const BASELINE = 'binding-fuzz.baseline.json';
const readJson = (...path: string[]) => JSON.parse(fs.readFileSync(join(...path), 'utf8'));

/** With another hash, as after a rebuild. */
function project(name: string, build = name) {
  const cwd = scratch({ [`${name}.node`]: Buffer.concat([fs.readFileSync(addonPath(build)), Buffer.of(0)]) });
  fs.cpSync(join(import.meta.dirname, 'format-1-of-0.2', name), cwd, { recursive: true });
  return cwd;
}

describe.each(['handles', 'layers', 'rows'])('the baseline of %s', (name) => {
  test.each([
    ['still-there', name],
    ['mended', `${name}_fixed`],
  ])('has each item %s', async (state, build) => {
    const cwd = project(name, build);
    const { status, report } = await fuzzThoroughly(`./${name}.node`, 1, [], { cwd });
    expect(report.baseline?.entries).toMatchObject(
      readJson(cwd, BASELINE).accepted.map((item: any) => ({
        function: item.function,
        state,
        reason: 'known',
      })),
    );
    expect(status).toBe(0);
  });
});

test('a baseline that is written again loses only its groups', async () => {
  const cwd = project('handles');
  const before = readJson(cwd, BASELINE).accepted;
  await library.accept('report', [], { cwd, entries: ['readStream'] });
  expect(readJson(cwd, BASELINE).accepted).toEqual(
    before.map((item: object) => ({ ...item, group: undefined })),
  );
});

test('its report replays and merges whole', async () => {
  const cwd = project('handles');
  expect((await cli(['replay', 'report', '--against', 'handles.node'], { cwd })).stdout).toMatch(/2 of 2/);
  const { functions, findings } = readJson(cwd, 'report/report.json');
  const { report } = await library.merge([join(cwd, 'report')], join(cwd, 'merged'));
  expect(report).toMatchObject({ functions, findings });
});

test('its corpus gives its seeds and its open findings', async () => {
  const cwd = project('handles');
  fs.rmSync(join(cwd, BASELINE));
  const { status } = await cli(['./handles.node', '--corpus', 'corpus', '--corpus-only'], { cwd });
  const { findings, totals, notes } = readJson(cwd, 'binding-fuzz-report/report.json');
  expect(findings.map((one: any) => one.function).sort()).toEqual(['codecInitial', 'readStream']);
  expect([status, totals.accepted > 0, notes]).toEqual([1, true, []]);
});
