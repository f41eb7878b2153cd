// Runs in which nothing is wrong with the addon.
import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { entryOf, fuzzThoroughly, startFuzzing } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { build } from './build.js';

let addon: string;
beforeAll(async () => void (addon = await build('blameless')));

const only = (name: string) => ['--only', name, '--skip', 'settle'];

test("a fault that the addon's own handler deals with is none, and one that it hands on keeps its stack", async () => {
  const { report } = await fuzzThoroughly(addon, 500, only('touch'));
  expect([report.findings, report.notes, entryOf(report, 'touch').status]).toEqual([[], [], 'passed']);
  const faulty = await fuzzThoroughly(await build('blameless', 'FAULTY'), 500, only('touch'));
  expect(faulty.report.findings).toMatchObject([
    { kind: 'segfault', frames: [{ module: 'blameless.node' }], confirmed: { plainNode: true } },
  ]);
});

test("Node's own classes give no entries", async () => {
  const { report } = await fuzzThoroughly(addon, 600, only('make*'));
  expect(report.functions.filter(({ status }) => status === 'passed')).toHaveLength(5);
  expect([report.findings, report.functions.length]).toEqual([[], 10]);
});

test('a cost that is written in text makes a slow call', async () => {
  const config = { entries: { stretch: { samples: [['cost=40;']] } } };
  const cwd = scratch({ 'binding-fuzz.config.json': JSON.stringify(config) });
  const { report } = await fuzzThoroughly(addon, 5, [...only('stretch'), '--timeout', '300ms'], { cwd });
  expect([report.findings, report.notes]).toMatchObject([[], [{ kind: 'slow', function: 'stretch' }]]);
});

test('padding that is never written is a note', async () => {
  const { report } = await fuzzThoroughly(addon, 1500, only('state'));
  expect([report.findings, report.notes]).toMatchObject([[], [{ kind: 'padding', function: 'state' }]]);
});

function treeOf(pid: number): number[] {
  try {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
    return [pid, ...children.map(Number).flatMap(treeOf)];
  } catch {
    return [];
  }
}

test('time in which all processes are stopped counts neither for a call nor for the search', async () => {
  const started = startFuzzing(addon, ['--only', 'settle', '--calls', '4', '--jobs', '1', '--timeout', '4s']);
  await started.until(({ complete }) => !complete);
  const processes = treeOf(started.child.pid!);
  for (const pid of processes) process.kill(pid, 'SIGSTOP');
  await setTimeout(6000);
  // The supervisor wakes first, and finds the call no further than it was.
  for (const pid of processes) process.kill(pid, 'SIGCONT');
  const run = await started.finish();
  expect([run.status, run.report.findings, run.report.notes]).toEqual([0, [], []]);
  expect(readFileSync(`${run.out}/log.ndjson`, 'utf8')).not.toContain('"died":"hang"');
});
