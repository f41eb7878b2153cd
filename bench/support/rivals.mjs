// Starts the other tools. They pass random arguments to other people's code, so they too run in the sandbox.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { locateProbe } from '../../dist/executor/probe/locate.js';
import { buildPolicy } from '../../dist/executor/sandbox/build-policy.js';
import { confinedCommand } from '../../dist/executor/sandbox/command.js';
import { childEnvironment } from '../../dist/executor/sandbox/environment.js';
import { requireSandbox } from '../../dist/executor/sandbox/support.js';
import { BENCH, Missing, ROOT, inScratch } from './places.mjs';
import { jazzer } from './prepare.mjs';
import { start } from './process.mjs';

const LONGEST_START = 60;

const script = (name) => join(BENCH, 'rivals', `${name}.cjs`);

const probe = locateProbe();
if ('unavailable' in probe) throw new Missing(probe.unavailable);
requireSandbox(probe);

function commandOf(tool, { seed, fault, isAsync, keepsDetectors }) {
  if (tool !== 'jazzer') return { loader: [], args: [script(tool)] };
  const { cli, loader } = jazzer();
  // Its detectors look for injections in JavaScript, and only slow it down here.
  const options = [
    ...(isAsync ? [] : ['--sync']),
    ...(keepsDetectors ? [] : ['--disableBugDetectors', '.*']),
  ];
  // Without native coverage libFuzzer would be slow to try inputs long enough for a whole harness.
  const engine = [`-seed=${seed}`, ...(fault ? ['-len_control=0'] : [])];
  return { loader, args: [cli, script(tool), 'corpus', ...options, '--', ...engine] };
}

function startRival(tool, job, cwd) {
  mkdirSync(join(cwd, 'corpus'), { recursive: true });
  const { loader, args } = commandOf(tool, job);
  const env = { ...childEnvironment([], cwd), BENCH_JOB: JSON.stringify({ ...job, probe: probe.addon }) };
  const read = [BENCH, ...['dist', 'node_modules', 'package.json'].map((name) => join(ROOT, name))];
  const policy = buildPolicy({ targets: [job.path, probe.addon], scratch: [cwd], read, write: [], env });
  const command = confinedCommand(probe, policy, ['--expose-gc', '--require', script('job'), ...args]);
  command.args.splice(command.args.indexOf('--') + 1, 0, ...loader);
  return start(command.file, command.args, { cwd, env });
}

const broken = (tool, run) => new Error(`${tool} did not run:\n${run.output}`);

/** Calls a second on the two-number function, from its first call on. */
export function rivalRate(tool, path, seed, seconds, settings = {}) {
  return inScratch(async (cwd) => {
    const run = startRival(tool, { path, seed, seconds, ...settings }, cwd);
    await run.ended;
    const result = /^rate: (.*)$/m.exec(run.output);
    if (!result) throw broken(tool, run);
    return JSON.parse(result[1]);
  });
}

/** The calls a second of each entry's first program that can be repeated. After a death it goes on with the next. */
export function plainRates(path, programs) {
  return inScratch(async (cwd) => {
    writeFileSync(join(cwd, 'programs.json'), JSON.stringify(programs));
    const rates = [];
    for (let from = 0; from < programs.length;) {
      const run = startRival('plain-loop', { path, from }, cwd);
      const timer = setTimeout(() => run.child.kill('SIGKILL'), 20_000);
      await run.ended.finally(() => clearTimeout(timer));
      const last = [...run.output.matchAll(/^at: (\d+)$/gm)].at(-1);
      if (!last) throw broken('The plain loop', run);
      for (const [, at, rate] of run.output.matchAll(/^rate: (\d+) (.*)$/gm)) rates[at] = Number(rate);
      from = Number(last[1]) + 1;
    }
    return rates;
  });
}

/** Kills the run once it has been calling for `seconds`. Gives the time that it took to start. */
async function limit(run, seconds) {
  let startUp;
  const timer = setInterval(() => {
    if (/^calling$/m.test(run.output)) startUp ??= run.seconds();
    if (run.seconds() > (startUp ?? LONGEST_START) + seconds) run.child.kill('SIGKILL');
  }, 20);
  await run.ended.finally(() => clearInterval(timer));
  return startUp ?? run.seconds();
}

/**
 * Seconds from the tool's start until the process dies in the fault's own harness, or undefined. After a crash
 * that prints something else, or that the tool's own limits caused, the tool starts again with another seed.
 * As for binding-fuzz, the first start does not count against the budget.
 */
export function rivalFinds(tool, { set, name, path }, fault, seed, seconds) {
  return inScratch(async (cwd) => {
    for (let spent = 0, budget = seconds, round = 0; spent < budget; round++) {
      const job = { set, name, path, fault: fault.name, isAsync: fault.isAsync, seed: seed + 1000 * round };
      const run = startRival(tool, job, cwd);
      const startUp = await limit(run, budget - spent);
      if (round === 0) budget += startUp;
      spent += (await run.ended).seconds;
      if (!/^calling$/m.test(run.output) || /^broken$/m.test(run.output)) throw broken(tool, run);
      if (run.child.killed || /^survived$/m.test(run.output)) break;
      const isOwnLimit = /libFuzzer: (timeout|out-of-memory)/.test(run.output);
      if (!isOwnLimit && (fault.prints?.test(run.output) ?? true)) return spent;
      if (tool === 'null-call') break;
    }
    return undefined;
  });
}

/** Runs a native program to its end, and gives what it printed. */
export async function runConfined(file, args, cwd) {
  const env = childEnvironment([], cwd);
  const policy = buildPolicy({ targets: [file], scratch: [cwd], read: [file], write: [], env });
  const command = confinedCommand(probe, policy, args);
  command.args[command.args.indexOf('--') + 1] = file;
  const run = start(command.file, command.args, { cwd, env });
  await run.ended;
  return run.output;
}
