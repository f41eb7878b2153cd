import { beforeAll, expect, test } from 'vitest';
import { readReport } from '../../src/report/read-report.js';
import type { Report } from '../../src/report/report.js';
import { type Run, SEED, blamed, cli, fuzz } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';

const CALLS = 6000;
const ids = ({ findings }: Report) => findings.map(({ id }) => id).sort();
const verdicts = ({ functions }: Report) => functions.map(({ name, status }) => `${name} ${status}`).sort();
const shard = (index: number, addon = 'layers') =>
  fuzz(addonPath(addon), CALLS, ['--shard', `${index}/2`, '--seed', String(10 * SEED + index)]);

let one: Run, two: Run;
beforeAll(async () => {
  [one, two] = await Promise.all([shard(1), shard(2)]);
});

test('each entry is fuzzed by one shard', async () => {
  // A shard also reports the faults that it meets in the entries of others, so the twin shows the division.
  const [one, two] = await Promise.all(
    [1, 2].map((index) => fuzz(addonPath('layers_fixed'), 100, ['--shard', `${index}/2`])),
  );
  const own = ({ report }: Run) =>
    report.functions.filter(({ reason }) => reason !== '--shard').map(({ name }) => name);
  expect([...own(one), ...own(two)].sort()).toEqual(one.report.functions.map(({ name }) => name).sort());
  expect([own(one).length, own(two).length]).toEqual([3, 2]);
  expect(two.report.shard).toEqual({ ...one.report.shard, index: 2 });
});

test('two shards merged give the findings of a single run, and they replay', async () => {
  const whole = await fuzz(addonPath('layers'), CALLS);
  expect(blamed(whole.report)).toHaveLength(4);
  const out = scratch();
  expect((await cli(['merge', one.out, two.out, '--out', out])).status).toBe(1);
  expect(ids(readReport(out))).toEqual(ids(whole.report));
  expect(verdicts(readReport(out))).toEqual(verdicts(whole.report));
  expect((await cli(['replay', out])).status).toBe(1);
});

test('a shard that is missing, or from another build, is named', async () => {
  expect(await cli(['merge', one.out])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('shard 2/2 is missing'),
  });
  expect(await cli(['merge', one.out, (await shard(2, 'layers_fixed')).out])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/shard 2\/2 .* does not match/),
  });
});

test('a shard that has no entry is no error', async () => {
  const { status, report } = await fuzz(addonPath('sound'), 100, ['--shard', '1/500']);
  expect([status, ...report.functions.map(({ reason }) => reason)]).toEqual([0, '--shard', '--shard']);
});
