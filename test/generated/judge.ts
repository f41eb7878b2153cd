import { join } from 'node:path';
import { generate, type Mistake } from './generate.js';
import { command, night, type Night, OUT } from './night.js';
import { Project } from './project.js';

export const CALLS = 2500;
const BASELINE = 'binding-fuzz.baseline.json';

export interface WrongVerdict {
  type: 'false red' | 'false green' | 'mixed cause' | 'split mistake';
  text: string;
}

export interface Judgement {
  wrong: WrongVerdict[];
  /** Of the first night. */
  planted: number;
  met: number;
  /** For each mistake that was found, the number of its causes. */
  causes: number[];
}

const named = ({ id, kind }: Mistake) => `mistake ${id} (${kind})`;
const idsOf = (mistakes: Mistake[]) => mistakes.map(({ id }) => id);
const foundIn = ({ findings }: Night) => idsOf(findings.flatMap(({ owners }) => owners));

/** `accepted` are the mistakes that a baseline holds, and `known` those that need no further finding. */
function wrongColours(when: string, run: Night, accepted: number[], known: number[]): WrongVerdict[] {
  const wrong: WrongVerdict[] = [];
  for (const { id, function: entry, kind, message, owners } of run.findings) {
    if (!idsOf(owners).every((owner) => accepted.includes(owner))) continue;
    const source = owners.length > 0 ? `the accepted ${owners.map(named).join(' or ')}` : 'no mistake';
    wrong.push({
      type: 'false red',
      text: `${when}: ${id} (${entry}, ${kind}: ${message}) comes from ${source}`,
    });
  }
  for (const mistake of run.met) {
    if (![...known, ...foundIn(run)].includes(mistake.id))
      wrong.push({ type: 'false green', text: `${when}: ${named(mistake)} was met, and has no new finding` });
  }
  if (run.status !== Number(run.findings.length > 0)) {
    const text = `${when}: status ${run.status} with ${run.findings.length} new findings`;
    wrong.push({ type: run.status === 0 ? 'false green' : 'false red', text });
  }
  return wrong;
}

function judgeCauses({ findings, met }: Night): Pick<Judgement, 'wrong' | 'causes'> {
  const clear = findings.filter(({ owners }) => owners.length === 1);
  const groupsOf = (mistake: Mistake) =>
    new Set(clear.filter(({ owners }) => owners[0] === mistake).map(({ group }) => group));
  const wrong: WrongVerdict[] = [];
  for (const group of new Set(clear.map((finding) => finding.group))) {
    const held = met.filter((mistake) => groupsOf(mistake).has(group));
    if (new Set(held.map(({ patch }) => patch)).size > 1)
      wrong.push({ type: 'mixed cause', text: `${group} holds ${held.map(named).join(' and ')}` });
  }
  for (const mistake of met) {
    const { size } = groupsOf(mistake);
    if (size > 1) wrong.push({ type: 'split mistake', text: `${named(mistake)} is ${size} causes` });
  }
  return { wrong, causes: met.map((mistake) => groupsOf(mistake).size).filter(Boolean) };
}

/** Fuzzes the addon of a seed in `folder`. If that is red, accepts all, and fuzzes its second version in a fresh checkout. */
export async function judge(seed: number, folder: string, cli: string, calls = CALLS): Promise<Judgement> {
  const addon = generate(seed);
  const budget = (searchSeed: number) => [
    '--calls',
    String(calls),
    '--jobs',
    '1',
    '--seed',
    String(searchSeed),
  ];
  const project = await Project.create(join(folder, 'first'), addon.first);
  const first = await night(cli, project, budget(seed));
  const { wrong, causes } = judgeCauses(first);
  wrong.push(...wrongColours('first night', first, [], []));

  if (first.status === 1) {
    const next = await Project.create(join(folder, 'second'), addon.second);
    await command(cli, project, ['accept', OUT, '--baseline', join(next.folder, BASELINE)]);
    const second = await night(cli, next, [...budget(seed + 1_000_000), '--baseline', BASELINE]);
    const accepted = first.findings.flatMap(({ owners }) => (owners.length === 1 ? owners[0].id : []));
    wrong.push(...wrongColours('after accept', second, accepted, idsOf(first.met)));
  }
  return { wrong, causes, planted: addon.first.mistakes.length, met: first.met.length };
}
