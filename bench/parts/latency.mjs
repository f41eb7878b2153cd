// How long binding-fuzz takes to start, and to go on after a crash.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fuzz, without } from '../support/binding-fuzz.mjs';
import { ROOT, benchAddon, inScratch } from '../support/places.mjs';
import { figure, overSeeds, quantile, spread } from '../support/table.mjs';

async function firstFinding(seed) {
  let seconds;
  const addon = join(ROOT, 'test/fixtures/build/Release/crashes_stripped.node');
  await fuzz(addon, seed, [], (run) => /^ found /m.test(run.output) && (seconds ??= run.seconds()));
  return seconds;
}

async function firstSlice(name, seed, args = []) {
  const { slices, startedAt } = await fuzz(benchAddon(name), seed, ['--calls', 1000, ...args]);
  return slices[0] && (slices[0].time - startedAt) / 1000;
}

export async function start({ seeds }) {
  const runs = await overSeeds(seeds, {
    'first finding on screen, small addon': firstFinding,
    'first slice of calls, small addon': (seed) => firstSlice('cheap', seed),
    'first slice of calls, 30 MB': (seed) => firstSlice('big', seed),
    'the same without coverage': (seed) => firstSlice('big', seed, without('coverage')),
  });
  return {
    title: 'Start',
    head: ['', "Seconds from the command's start"],
    rows: Object.entries(runs).map(([name, seconds]) => [name, spread(seconds)]),
    data: runs,
  };
}

/** Every call of the addon notes the time and crashes, so the gaps between its notes are the whole cost. */
function gapsBetweenCrashes(seed, time) {
  return inScratch(async (folder) => {
    const [stamps, config] = ['stamps', 'config.json'].map((name) => join(folder, name));
    writeFileSync(stamps, '');
    writeFileSync(config, JSON.stringify({ allow: { write: [stamps] }, env: [`STAMPS=${stamps}`] }));
    await fuzz(benchAddon('crashing'), seed, ['--time', `${time}s`, '--config', config]);
    const times = readFileSync(stamps, 'utf8').trim().split('\n').map(Number);
    return times.slice(1).map((at, index) => at - times[index]);
  });
}

export async function recovery({ seeds, time }) {
  const gaps = [];
  for (let seed = 1; seed <= seeds; seed++) gaps.push(...(await gapsBetweenCrashes(seed, time)));
  return {
    title: 'Milliseconds from a crash to the next call',
    head: ['Crashes', 'Median', '90th percentile', '99th percentile'],
    rows: [[gaps.length, ...[0.5, 0.9, 0.99].map((share) => figure(quantile(gaps, share)))]],
    data: gaps,
  };
}
