// Where the processor's time goes in a whole run, from the stacks that perf samples.
import { spawn, spawnSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { inScratch } from './places.mjs';

export const SHARES = ['Addon', 'Node', 'Child', 'Supervisor', 'Kernel'];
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

/** `run` gets the command to run under. Gives its result with `shares`, which is left out where perf takes no samples. */
export function withShares(run) {
  return inScratch(async (folder) => {
    const file = join(folder, 'perf.data');
    const record = [
      'record',
      '--quiet',
      '--no-buildid',
      '--freq',
      '7',
      '--call-graph',
      'dwarf,4096',
      '--output',
      file,
    ];
    if (spawnSync('perf', [...record, 'true']).status !== 0) return run([]);
    const result = await run(['perf', ...record]);
    const { environment, coverage } = result.report;
    const binaries = [...environment.binaries, ...(coverage?.binaries ?? [])].map(({ path }) =>
      basename(path),
    );
    const counts = Object.fromEntries(SHARES.map((share) => [share, 0]));
    let total = 0;
    for await (const sample of samplesIn(file)) {
      counts[shareOf(sample, result.supervisor, binaries)]++;
      total++;
    }
    return { ...result, shares: SHARES.map((share) => counts[share] / total) };
  });
}
