// Stored output folders open whole.
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { accept, merge } from '../../src/index.js';
import { cli, fuzzThoroughly } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { REPORT } from './interface/fields.js';
import { openProject } from './support/project.js';
import {
  PROJECTS,
  PROJECTS_WITH_FINDINGS,
  copyOfStored,
  readJson,
  readText,
  storedReport,
} from './support/stored.js';
import { runUserProgram } from './support/user-program.js';

const BASELINE = 'binding-fuzz.baseline.json';

function expectSameEvidence(merged: string, stored: string) {
  const files = readdirSync(stored, { recursive: true, encoding: 'utf8' });
  for (const file of files.filter((name) => /(repro\.cjs|output\.txt)$/.test(name)))
    expect(readText(merged, file), file).toBe(readText(stored, file));
  for (const file of files.filter((name) => name.endsWith('finding.json')))
    expect(readJson(merged, file), file).toMatchObject(readJson(stored, file));
}

test.each(PROJECTS)('the report of %s merges whole', async (name) => {
  const cwd = copyOfStored('projects', name);
  const { out } = await merge([join(cwd, 'report')], join(cwd, 'merged'));
  const { target, seed, environment, totals, functions, findings, notes } = REPORT.parse(storedReport(name));
  const merged = readJson(out, 'report.json');
  expect(merged).toMatchObject({ target, seed, environment, totals, functions, notes });
  // A later release may rank them otherwise.
  const byId = (all: { id: string }[]) => all.toSorted((one, other) => one.id.localeCompare(other.id));
  expect(byId(merged.findings)).toMatchObject(byId(findings));
  expectSameEvidence(out, join(cwd, 'report'));
});

describe.each(PROJECTS_WITH_FINDINGS)('the findings of %s', (name) => {
  test('replay', async () => {
    const { cwd, target } = openProject(name);
    const results = await runUserProgram(
      cwd,
      `import { replay } from 'binding-fuzz';
       console.log(JSON.stringify(await replay('report', { against: ${JSON.stringify(target)}, jobs: 1 })));`,
    );
    expect(results).toMatchObject(
      storedReport(name).findings.map(({ id, function: entry, kind }) => ({
        id,
        function: entry,
        kind,
        recurred: true,
      })),
    );
  });

  test('are known to the stored baseline, and give the same one again', async () => {
    const cwd = copyOfStored('projects', name);
    const stored = readText(cwd, BASELINE);
    expect(await accept('report', [], { cwd })).toMatchObject({ added: [], updated: 0 });
    expect(readText(cwd, BASELINE)).toBe(stored);

    rmSync(join(cwd, BASELINE));
    await accept('report', [], { cwd, reason: 'known' });
    expect(readJson(cwd, BASELINE)).toMatchObject(JSON.parse(stored));
  });
});

describe('shards', () => {
  test('merge as they did', async () => {
    const cwd = copyOfStored('shards');
    expect((await cli(['merge', 'shard-1', 'shard-2'], { cwd })).status).toBe(1);
    expect(readJson(cwd, 'binding-fuzz-report/report.json')).toMatchObject(
      readJson(cwd, 'merged/report.json'),
    );
    expectSameEvidence(join(cwd, 'binding-fuzz-report'), join(cwd, 'merged'));
  });

  test("a run takes over their merged folder, and knows the files in it from the user's own", async () => {
    const cwd = copyOfStored('shards');
    cpSync(join(cwd, 'merged/report.md'), join(cwd, 'merged/mine.md'));
    const { status, out } = await fuzzThoroughly(addonPath('sound'), 1, ['--jobs', '1', '--out', 'merged'], {
      cwd,
    });
    const files = readdirSync(out, { recursive: true, encoding: 'utf8' });
    expect(status).toBe(0);
    expect(files).toContain('mine.md');
    expect(files.filter((name) => /\.edited$|^(findings|functions)\//.test(name))).toEqual([]);
  });
});
