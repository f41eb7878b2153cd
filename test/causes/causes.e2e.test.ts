import { copyFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, entryOf, findingOf, fuzz, fuzzThoroughly, readOutput } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { build, entriesByCause, states } from './causes.js';

const OUT = 'binding-fuzz-report';

describe.each([
  { name: 'owner', calls: 12_000, causes: [['first', 'last', 'middle']], cause: /`Store#close` leaves/ },
  {
    name: 'foreign',
    calls: 3000,
    causes: [['codecName', 'codecVendor', 'codecVersion']],
    cause: /another type/,
  },
  {
    name: 'lock',
    calls: 2500,
    causes: [['Meter#configure', 'Meter#level']],
    cause: /`Meter#configure` leaves a lock/,
  },
  // These strike at different lines, and no trial shows whether each function or their maker is at fault.
  {
    name: 'half_made',
    calls: 4000,
    causes: [['Font#ascent'], ['Font#perInch'], ['Font#weight']],
    cause: /the object that `Font` makes here/,
  },
  { name: 'text', calls: 2000, causes: [['countLines'], ['countWords']], cause: /holds UTF-8/ },
])('$name', ({ name, calls, causes, cause }) => {
  test('is joined as far as it shares code, and its advice is true', async () => {
    const run = await fuzzThoroughly(await build(name), calls, name === 'lock' ? ['--timeout', '100ms'] : []);
    const { findings } = run.report;
    expect(entriesByCause(run.report).sort()).toEqual(causes);
    for (const { explanation } of findings)
      expect(explanation).toMatchObject({
        cause: expect.stringMatching(cause),
        evidence: expect.any(String),
      });
    if (name === 'lock') {
      expect(new Set(findings.map((one) => one.function))).toEqual(new Set(['Meter#configure']));
      expect(entryOf(run.report, 'Meter#level').status).not.toBe('failed');
    }

    const fixed = await build(name, 1);
    expect((await cli(['replay', run.out, '--against', fixed])).status).toBe(0);
    expect((await fuzz(fixed, 2000)).report.findings).toEqual([]);
  });
});

test('mistakes that look alike stay apart, each with advice of its own', async () => {
  const { report } = await fuzzThoroughly(await build('alike'), 1500);
  expect(entriesByCause(report).sort()).toEqual([['magic'], ['scale'], ['scale'], ['version']]);
  const fixes = report.findings.filter((one) => one.function === 'scale').map((one) => one.explanation?.mend);
  expect(fixes.sort()).toEqual([0, 1].map((at) => expect.stringContaining(`argument ${at} is a number`)));
  expect((await fuzz(await build('alike', 1), 1000)).report.findings).toEqual([]);
});

describe('the use', () => {
  async function declared(fixed = 0) {
    const addon = await build('uses', fixed);
    const types =
      'export function ratio(by: number): number;\nexport function label(text: string): string;\n';
    writeFileSync(join(dirname(addon), 'uses.d.ts'), types);
    return addon;
  }

  test('ranks the causes, in the same order in every format', async () => {
    const run = await fuzzThoroughly(await declared(), 600, ['--fail-on', 'documented']);
    const order = ['ratio', 'label', 'debugDump'];
    expect(run.report.findings.map((one) => [one.causeNumber, one.function, one.use])).toEqual([
      [1, 'ratio', 'documented'],
      [2, 'label', 'misuse'],
      [3, 'debugDump', 'internal'],
    ]);
    expect(run.status).toBe(1);
    // The shortest script would leave the argument out.
    expect(readOutput(run, findingOf(run.report, 'ratio').repro)).toContain('addon.ratio(0);');
    const texts = ['report.md', 'report.html', 'junit.xml', 'report.sarif'].map((file) =>
      readOutput(run, file),
    );
    for (const text of [...texts, run.stdout.slice(run.stdout.indexOf('✖'))])
      expect([...new Set(text.match(/\b(ratio|label|debugDump)\b(?!=|>| \{)/g))]).toEqual(order);
    expect(findingOf(run.report, 'debugDump').explanation).toBeNull();
    expect(readOutput(run, 'functions/debugDump.md')).not.toMatch(/fix/i);
  });

  test('decides the status under --fail-on documented', async () => {
    const run = await fuzz(await declared(), 300, ['--fail-on', 'documented', '--skip', 'ratio']);
    expect([run.status, run.report.findings.length]).toEqual([0, 2]);
    expect((await fuzz(await declared(1), 300)).report.findings).toEqual([]);
  });
});

describe('a baseline', () => {
  test('lets a new mistake in the same function through', async () => {
    const cwd = scratch();
    const night = async (...flags: string[]) => {
      copyFileSync(await build('alike', 0, ...flags), join(cwd, 'alike.node'));
      return fuzz('./alike.node', 800, ['--only', 'scale'], { cwd });
    };
    await night();
    await cli(['accept', OUT], { cwd });
    expect(states((await night('-DREGRESSED')).report)).toEqual([
      'accepted scale',
      'accepted scale',
      'new scale',
    ]);
  });
});
