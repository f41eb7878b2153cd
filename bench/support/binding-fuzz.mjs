import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, inScratch } from './places.mjs';
import { start } from './process.mjs';

const LOOK_MS = 20;

const readIfThere = (file) => (existsSync(file) ? readFileSync(file, 'utf8') : undefined);

const childOf = (pid) => Number.parseInt(readIfThere(`/proc/${pid}/task/${pid}/children`)) || undefined;

/**
 * Runs the command line on one core, unless `args` says otherwise. `watch` is called as it runs and once after
 * it; when it gives true the run is interrupted. `root` names another build, `script` another program with the same
 * arguments, and `under` a command to run it under.
 */
export function fuzz(
  target,
  seed,
  args,
  watch,
  { root = ROOT, script = join(root, 'dist/cli.js'), under = [] } = {},
) {
  return inScratch(async (cwd) => {
    const out = join(cwd, 'out');
    const jobs = args.includes('--jobs') ? [] : ['--jobs', '1'];
    const command = [script, target, '--seed', seed, '--out', out, ...jobs, ...args];
    const [file, ...rest] = [...under, process.execPath, ...command].map(String);
    const run = start(file, rest, { cwd, env: { PATH: process.env.PATH } });
    const read = (file) => readIfThere(join(out, file));
    const view = Object.assign(run, {
      read,
      report: () => JSON.parse(read('report.json') ?? 'null'),
      reportVersion: () => statSync(join(out, 'report.json'), { throwIfNoEntry: false })?.mtimeMs,
    });
    let interrupted = false;
    let supervisor = run.child.pid;
    const look = () => {
      if (under.length > 0 && supervisor === run.child.pid) supervisor = childOf(supervisor) ?? supervisor;
      if (!interrupted && watch(view)) interrupted = run.child.kill('SIGINT');
    };
    const timer = watch && setInterval(look, LOOK_MS);
    const { status, seconds } = await run.ended.finally(() => clearInterval(timer));
    if (watch) look();
    const report = view.report();
    if (!report || (status !== 0 && status !== 1 && !interrupted))
      throw new Error(`binding-fuzz ended with status ${status}:\n${run.output}`);
    const log = (read('log.ndjson') ?? '').split('\n').filter(Boolean);
    const slices = log.map((line) => JSON.parse(line)).filter(({ msg }) => msg === 'slice');
    return { report, seconds, slices, startedAt: run.startedAt, supervisor };
  });
}

export async function rateOf(target, seed, time, args = []) {
  const { totals } = (await fuzz(target, seed, ['--time', `${time}s`, ...args])).report;
  return { rate: totals.calls / totals.searchSeconds, refused: 1 - totals.accepted / totals.calls };
}

export const without = (...techniques) => techniques.flatMap((technique) => ['--without', technique]);

/** Of the supervisor alone. Undefined once it has ended. */
export function residentMiB({ child }, field = 'VmRSS') {
  try {
    const kibibytes = new RegExp(`${field}:\\s*(\\d+)`).exec(
      readFileSync(`/proc/${child.pid}/status`, 'utf8'),
    );
    return kibibytes ? kibibytes[1] / 1024 : undefined;
  } catch {
    return undefined;
  }
}
