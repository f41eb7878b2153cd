import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding, Report } from '../../src/report/report.js';
import { runNode } from '../support/process.js';
import type { Mistake } from './generate.js';
import type { Project } from './project.js';

export const OUT = 'binding-fuzz-report';

export interface Traced extends Finding {
  /** The mistakes that it comes from. It is false if there is none, and shows no one mistake if there are more. */
  owners: Mistake[];
}

export interface Night {
  status: number;
  /** The mistakes that did harm during the run, whatever the product made of that. */
  met: Mistake[];
  findings: Traced[];
}

/** Runs the product in a project, and gives its status and output. */
export async function command(cli: string, { folder }: Project, args: string[]) {
  const env = { NO_COLOR: '1', FORCE_COLOR: undefined };
  const { status, stdout, stderr } = await runNode([cli, ...args], { cwd: folder, env });
  if (status !== 0 && status !== 1) throw new Error(`${args.join(' ')} gave status ${status}: ${stderr}`);
  return { status, stdout };
}

/** Tells which mistake each finding comes from, without regard to how the product has grouped it. */
async function trace(cli: string, project: Project, findings: Finding[], met: Mistake[]): Promise<Traced[]> {
  const replays = new Map<string, string[]>();

  /** What a finding's script does once `mistakes` are mended, if it still fails. */
  async function failureWithout(mistakes: Mistake[], { id }: Finding): Promise<string | undefined> {
    const key = mistakes.map((mistake) => mistake.id).join();
    if (!replays.has(key)) {
      const mended = await project.mend(mistakes);
      // Out of the way, or `replay` would take as long again to run each script on it too.
      const aside = `${project.binary}.aside`;
      renameSync(project.binary, aside);
      const { stdout } = await command(cli, project, ['replay', OUT, '--against', mended]).finally(() =>
        renameSync(aside, project.binary),
      );
      replays.set(key, stdout.split('\n'));
    }
    const row = replays.get(key)!.find((line) => line.includes(id));
    if (!row) throw new Error(`replay has no row for ${id}`);
    return /occurs\s+$/.test(row.slice(0, row.indexOf(id))) ? row : undefined;
  }

  async function ownersOf(finding: Finding): Promise<Mistake[]> {
    if (met.length === 0) return [];
    // A leak may need its script repeated. Any other script that passes just one mistake saves the builds.
    if (finding.kind !== 'leak') {
      const script = join(project.folder, OUT, finding.repro);
      const passed = await project.watch(() => runNode([script], { cwd: project.folder, timeout: 10_000 }));
      if (passed.met.length === 1) return passed.met;
    }
    const [removing, changing]: Mistake[][] = [[], []];
    for (const mistake of met) {
      const failure = await failureWithout([mistake], finding);
      if (failure === undefined) removing.push(mistake);
      else if (!failure.trimEnd().endsWith(finding.message)) changing.push(mistake);
    }
    if (removing.length > 0) return removing;
    if (await failureWithout(met, finding)) return [];
    // One script shows several mistakes, so mending its own only uncovers the next.
    return changing.length > 0 ? changing : met;
  }

  const traced: Traced[] = [];
  for (const finding of findings) traced.push({ ...finding, owners: await ownersOf(finding) });
  return traced;
}

/** Fuzzes a project with `args`, and traces the new findings. */
export async function night(cli: string, project: Project, args: string[]): Promise<Night> {
  const { result, met } = await project.watch(() => command(cli, project, ['addon.node', ...args]));
  const report: Report = JSON.parse(readFileSync(join(project.folder, OUT, 'report.json'), 'utf8'));
  const fresh = report.findings.filter(({ state }) => state === 'new');
  return { status: result.status, met, findings: await trace(cli, project, fresh, met) };
}
