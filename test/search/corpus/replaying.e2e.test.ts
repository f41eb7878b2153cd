import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blamed, cli, fuzz, readOutput, startFuzzing } from '../../support/cli.js';
import { addonPath } from '../../support/fixtures.js';
import { scratch } from '../../support/scratch.js';

const CORPUS = ['--corpus', 'corpus'];

function project() {
  const cwd = scratch();
  const use = (fixture: string) => copyFileSync(addonPath(fixture), join(cwd, 'addon.node'));
  return {
    cwd,
    night: (fixture: string, calls: number) => (use(fixture), fuzz('./addon.node', calls, CORPUS, { cwd })),
    replay: (fixture: string) => (
      use(fixture),
      startFuzzing('./addon.node', [...CORPUS, '--corpus-only'], { cwd }).finish()
    ),
  };
}

test('a finding stays in the SARIF file on a night that does not meet it, until it is fixed', async () => {
  const { cwd, night } = project();
  // Their order follows what each night's trials could prove.
  const alertsOf = (run) =>
    new Set(
      JSON.parse(readOutput(run, 'report.sarif')).runs[0].results.map((one) => one.partialFingerprints),
    );
  const alerts = alertsOf(await night('handles', 3000));
  expect(alerts.size).toBe(2);
  expect(alertsOf(await night('handles', 1))).toEqual(alerts);
  expect(alertsOf(await night('handles_fixed', 1))).toEqual(new Set());
  const [kept] = readdirSync(join(cwd, 'corpus')).filter((name) => name.endsWith('-findings'));
  expect(readdirSync(join(cwd, 'corpus', kept))).toEqual(['.npmignore']);
});

test('--corpus-only makes the same calls each time, and finds what a change has broken under them', async () => {
  const { night, replay } = project();
  expect((await night('overruns_fixed', 1500)).status).toBe(0);
  const [first, second] = [await replay('overruns_fixed'), await replay('overruns_fixed')];
  expect([first.status, first.report.complete]).toEqual([0, true]);
  expect(first.report.totals.calls).toBeLessThan(300);
  expect(second.report.totals.calls).toBe(first.report.totals.calls);
  expect(blamed((await replay('overruns')).report)).toContain('blankLine');
});

test('--corpus-only with nothing to replay is an error', async () => {
  const { status, stderr } = await cli([addonPath('handles'), '--corpus-only']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('nothing to replay')]);
});
