// Where the processor's time goes in a whole run on each real package, from the stacks that perf samples.
import { spawn, spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fuzz } from '../support/binding-fuzz.mjs';
import { chosenPackages, versions } from '../support/packages.mjs';
import { Missing, inScratch } from '../support/places.mjs';
import { median, overSeeds, percent } from '../support/table.mjs';

const SHARES = ['Addon', 'Node', 'Child', 'Supervisor', 'Kernel'];
const OURS = /^(binding_fuzz\.node|perf-\d+\.map|anon)/;

async function* samplesIn(file) {
  const args = ['script', '--input', file, '--fields', 'pid,ip,dso', '--no-inline', '--max-stack', '24'];
  const perf = spawn('perf', args, { stdio: ['ignore', 'pipe', 'ignore'] });
  let sample;
  for await (const line of createInterface({ input: perf.stdout })) {
    const frame = /^\s+[\da-f]+ \((.*)\)$/.exec(line);
    if (frame) sample?.modules.push(basename(frame[1]));
    else if (line.trim() !== '') sample = { pid: Number.parseInt(line), modules: [] };
    else if (sample) yield sample;
  }
}

function shareOf({ pid, modules }, supervisor, binaries) {
  if (pid === supervisor) return 'Supervisor';
  const [innermost = '', ...outer] = modules.filter((name) => !name.includes('kernel'));
  if (OURS.test(innermost)) return 'Child';
  if ([innermost, ...outer].some((name) => binaries.includes(name))) return 'Addon';
  return modules[0]?.includes('kernel') ? 'Kernel' : 'Node';
}

const measure = (path, root, seed, time) =>
  inScratch(async (folder) => {
    const file = join(folder, 'perf.data');
    const under = [
      'perf',
      'record',
      '--quiet',
      '--no-buildid',
      '--freq',
      49,
      '--call-graph',
      'dwarf',
      '--output',
      file,
    ];
    const args = ['--time', `${time}s`, '--jobs', availableParallelism()];
    const { report } = await fuzz(path, seed, args, undefined, { root, under });
    const binaries = report.environment.binaries.map((binary) => basename(binary.path));
    const counts = Object.fromEntries(SHARES.map((share) => [share, 0]));
    let supervisor;
    let total = 0;
    for await (const sample of samplesIn(file)) {
      // It runs alone at first.
      supervisor ??= sample.pid;
      counts[shareOf(sample, supervisor, binaries)]++;
      total++;
    }
    if (total === 0) throw new Missing('perf took no samples. See /proc/sys/kernel/perf_event_paranoid.');
    return SHARES.map((share) => counts[share] / total);
  });

export async function cpu(options) {
  if (spawnSync('perf', ['--version']).error) throw new Missing('This part needs perf, from linux-perf.');
  const { seeds, givenTime: time = 60, wants } = options;
  const data = {};
  for (const { name, path } of chosenPackages(options)) {
    const contenders = Object.entries(wants(versions(options))).map(([version, root]) => [
      version,
      (seed) => measure(path, root, seed, time),
    ]);
    const runs = await overSeeds(seeds, Object.fromEntries(contenders));
    data[name] = SHARES.map((_, at) => Object.values(runs).map((each) => median(each.map((run) => run[at]))));
  }
  const all = Object.values(data);
  const middle = all[0].map((sides, at) => sides.map((_, side) => median(all.map((one) => one[at][side]))));
  const row = (name, shares) => [name, ...shares.map((sides) => sides.map(percent).join(' → '))];
  return {
    title: `Shares of the processor with ${time} s of search: ${Object.keys(wants(versions(options))).join(' → ')}`,
    head: ['Package', ...SHARES],
    rows: [...Object.entries(data).map(([name, shares]) => row(name, shares)), row('**Median**', middle)],
    data,
  };
}
