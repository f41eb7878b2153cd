// Whole runs with the default settings, of the faulty addons that other tests run in part or with a short timeout.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FIXTURES, targetOf } from '../fixtures/faults.js';
import { blamed, fuzzThoroughly } from '../support/cli.js';
import { expectOneFindingEach } from '../support/expect-faults.js';
import { addonPath, ROOT } from '../support/fixtures.js';
import { compile } from '../target/coverage/addons.js';
import { build, entriesByCause } from './causes.js';

const KEEPING = 'detect/checks/memory/addons/keeping.c';
const LEAKING = ['Port#flush', 'Port#seek', 'addListener', 'describe', 'describe', 'openFile', 'probePipe'];

/** One name for each mistake in the source. */
const ADDONS = [
  {
    source: KEEPING,
    flags: ['-g', '-fno-builtin'],
    mistakes: [...LEAKING, 'remember', 'tick', 'corners', 'mark'],
  },
  {
    source: 'verdicts/addons/behind.c',
    flags: [],
    mistakes: ['echo', 'echo', 'later', 'later', 'later', 'note'],
  },
  { source: 'verdicts/addons/units.c', flags: [], mistakes: ['pageWidth'] },
  { source: 'verdicts/addons/share.c', flags: [], mistakes: ['share'] },
  { source: 'fixtures/addons/codec.c', flags: [], mistakes: ['blockCount', 'levelWindow'] },
  { source: 'e2e/nights.c', flags: ['-DREGRESSED', '-O0'], mistakes: ['cells', 'cells', 'level'] },
];

test.each(ADDONS)('each mistake of $source is one cause', async ({ source, flags, mistakes }) => {
  const { report } = await fuzzThoroughly(
    await compile(join(ROOT, 'test', source), '-DFIXED=0', ...flags),
    4000,
  );
  expect(entriesByCause(report).sort()).toEqual(mistakes.map((entry) => [entry]).sort());
});

test("the abort of the sandbox's fixture is found", async () => {
  expect(blamed((await fuzzThoroughly(addonPath('intruder'), 500)).report)).toEqual(['tamperAndAbort']);
});

test('a loop that allocates without end is noted', async () => {
  const { report } = await fuzzThoroughly(addonPath('hoard'), 200);
  expect(report).toMatchObject({ findings: [], notes: [{ kind: 'runaway-memory', function: 'tileCount' }] });
});

const HANGING = FIXTURES.filter(({ faults }) => faults.some(({ ends }) => ends === 'hang'));

test.each(HANGING)('each fault of $name is found once', async (fixture) => {
  const { report } = await fuzzThoroughly(targetOf(fixture), fixture.calls ?? 6000);
  expectOneFindingEach(report.findings, fixture.faults, fixture.duplicates);
});

test('a lock that is left held is one cause', async () => {
  const { report } = await fuzzThoroughly(await build('lock'), 2500);
  expect(entriesByCause(report)).toEqual([['Meter#configure', 'Meter#level']]);
});
