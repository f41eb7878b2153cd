import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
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

export const startCli = (args: string[], { cwd = scratch(), env }: Place = {}) =>
  startNode([join(ROOT, 'dist/cli.js'), ...args], {
    cwd,
    env: { NO_COLOR: '1', FORCE_COLOR: undefined, ...env },
  });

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

/** The seed is 1 unless `args` gives one. */
export function startFuzzing(target: string, args: string[], { cwd = scratch(), env }: Place = {}) {
  const started = startCli([target, ...(args.includes('--seed') ? [] : ['--seed', '1']), ...args], {
    cwd,
    env,
  });
  const out = join(cwd, args.includes('--out') ? args[args.indexOf('--out') + 1] : 'binding-fuzz-report');
  return {
    ...started,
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

/** Runs to the end of a budget of calls. */
export const fuzz = (target: string, calls: number, args: string[] = [], place?: Place) =>
  startFuzzing(target, ['--calls', String(calls), ...args], place).finish();

/** Runs with the default budget, and interrupts the run as soon as its report says enough. */
export async function fuzzUntil(
  target: string,
  isEnough: (report: Report) => boolean,
  args: string[] = [],
  place?: Place,
): Promise<Run> {
  const run = startFuzzing(target, args, place);
  await run.until(isEnough).finally(() => run.child.kill('SIGINT'));
  return run.finish();
}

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

export const readOutput = ({ out }: Run, file: string) => readFileSync(join(out, file), 'utf8');
