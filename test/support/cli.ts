import type { ChildProcess } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import type { Finding, FunctionReport, Listing, Report } from '../../src/report/report.js';
import { ROOT } from './fixtures.js';
import { type Ended, startNode, whileRunning } from './process.js';
import { scratch } from './scratch.js';

export interface Place {
  /** An empty folder by default. */
  cwd?: string;
  env?: NodeJS.ProcessEnv;
}

export interface Run extends Ended {
  out: string;
  report: Report;
}

/** No test may depend on the luck of one seed. Set TEST_SEED to check that. */
export const SEED = Number(process.env.TEST_SEED ?? 1);
/** A `--time` that no run reaches. Under `--calls` it still bounds triage. */
export const AMPLE_TIME = '1h';
/** A `--timeout` that no busy machine reaches, for runs that must repeat exactly: a stopped call changes the search. */
export const AMPLE_TIMEOUT = '1m';

const children: ChildProcess[] = [];

// No clock ends the run of a test that failed halfway.
afterAll(() => {
  for (const child of children.splice(0)) child.kill('SIGKILL');
});

export function startCli(args: string[], { cwd = scratch(), env }: Place = {}) {
  const started = startNode([join(ROOT, 'dist/cli.js'), ...args], {
    cwd,
    env: { NO_COLOR: '1', FORCE_COLOR: undefined, ...env },
  });
  children.push(started.child);
  return started;
}

export const cli = (args: string[], place?: Place) => startCli(args, place).ended;

export async function list(target: string, args: string[] = [], place?: Place): Promise<Listing> {
  const { status, stdout, stderr } = await cli(['list', target, '--json', ...args], place);
  if (status !== 0) throw new Error(`list gave status ${status}:\n${stderr}`);
  return JSON.parse(stdout);
}

/** Not guarded against a half-written file: every look at a running report tests that it is written atomically. */
function readReport(out: string): Report | undefined {
  const file = join(out, 'report.json');
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

const withDefaults = (args: string[], defaults: Record<string, string>) => [
  ...Object.entries(defaults)
    .filter(([flag]) => !args.includes(flag))
    .flat(),
  ...args,
];

/** With `SEED` and `AMPLE_TIME`, unless `args` says otherwise. */
export function startFuzzing(target: string, args: string[], { cwd = scratch(), env }: Place = {}) {
  const started = startCli(
    [target, ...withDefaults(args, { '--seed': String(SEED), '--time': AMPLE_TIME })],
    { cwd, env },
  );
  const out = join(cwd, args.includes('--out') ? args[args.indexOf('--out') + 1] : 'binding-fuzz-report');
  return {
    ...started,
    out,
    until: (isEnough: (report: Report) => boolean) =>
      whileRunning(started, () => {
        const report = readReport(out);
        return report !== undefined && isEnough(report);
      }),
    async finish(): Promise<Run> {
      const ended = await started.ended;
      const report = readReport(out);
      if (!report) throw new Error(`status ${ended.status} and no report:\n${ended.stdout}${ended.stderr}`);
      return { ...ended, out, report };
    },
  };
}

/** Runs to the end of a budget of calls. Unless `args` says otherwise it has one job, so that it repeats. */
export const fuzzThoroughly = (target: string, calls: number, args: string[] = [], place?: Place) =>
  startFuzzing(target, withDefaults(args, { '--calls': String(calls), '--jobs': '1' }), place).finish();

/** These take most of a short run's time. */
const SLOW_TECHNIQUES = ['workers', 'size', 'leaks', 'uninitialised'].map((name) => `--without=${name}`);

/** The same, for a test that is about none of the slow techniques. */
export const fuzz = (target: string, calls: number, args: string[] = [], place?: Place) =>
  fuzzThoroughly(target, calls, [...SLOW_TECHNIQUES, ...args], place);

export const blamed = ({ findings }: Report) =>
  [...new Set(findings.map((finding) => finding.function))].sort();

export const blames =
  (...names: string[]) =>
  (report: Report) =>
    names.every((name) => blamed(report).includes(name));

export function findingOf({ findings }: Report, name: string): Finding {
  const finding = findings.find((candidate) => candidate.function === name);
  if (!finding) throw new Error(`no finding blames ${name}`);
  return finding;
}

export function entryOf({ functions }: Report, name: string): FunctionReport {
  const entry = functions.find((candidate) => candidate.name === name);
  if (!entry) throw new Error(`the report has no entry ${name}`);
  return entry;
}

export const readOutput = ({ out }: Pick<Run, 'out'>, file: string) => readFileSync(join(out, file), 'utf8');

/** The records of the run's log that have this message. */
export const logged = (run: Pick<Run, 'out'>, message: string) =>
  readOutput(run, 'log.ndjson')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line))
    .filter(({ msg }) => msg === message);
