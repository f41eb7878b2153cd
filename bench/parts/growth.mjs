// What more entries and longer runs cost.
import { fuzz, residentMiB } from '../support/binding-fuzz.mjs';
import { benchAddon } from '../support/places.mjs';
import { figure, overSeeds, spread } from '../support/table.mjs';

async function cost(entries, calls, seed) {
  let peak;
  const watch = (run) => void (peak = residentMiB(run, 'VmHWM') ?? peak);
  const { seconds, report } = await fuzz(benchAddon(`entries_${entries}`), seed, ['--calls', calls], watch);
  return { seconds, peak, called: report.functions.filter((entry) => entry.calls > 0).length };
}

export async function scaling({ seeds }) {
  const runs = await overSeeds(seeds, {
    '200 entries, 10,000 calls': (seed) => cost(200, 1e4, seed),
    '2,000 entries, 100,000 calls': (seed) => cost(2000, 1e5, seed),
    '200 entries, 100,000 calls': (seed) => cost(200, 1e5, seed),
  });
  return {
    title: 'Ten times the entries, and ten times the calls',
    head: ['', 'Seconds', "Supervisor's peak, MiB", 'Entries called'],
    rows: Object.entries(runs).map(([name, each]) => [
      name,
      ...['seconds', 'peak', 'called'].map((field) => spread(each.map((run) => run[field]))),
    ]),
    data: runs,
  };
}

export async function memory({ givenTime: time = 600 }) {
  const peaks = [];
  await fuzz(benchAddon('guided'), 1, ['--time', `${time}s`], (run) => {
    const tenth = Math.floor((run.seconds() / time) * 10);
    if (tenth < 10) peaks[tenth] = Math.max(peaks[tenth] ?? 0, residentMiB(run) ?? 0);
  });
  return {
    title: `The supervisor's memory over ${time} s`,
    head: ['Tenth of the run', ...peaks.map((_, tenth) => tenth + 1)],
    rows: [['Most MiB', ...peaks.map(figure)]],
    data: peaks,
  };
}
