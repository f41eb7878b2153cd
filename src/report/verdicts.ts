import { groupBy, reasonOf } from './digest.js';
import { rankFindings } from './rank.js';
import type { Finding, FunctionReport, Report } from './report.js';
import { counted } from './text.js';

/** An entry's status, but `accepted` where the baseline holds all of its findings. */
export const VERDICTS = ['failed', 'accepted', 'passed', 'unexercised', 'untested', 'skipped'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface JudgedEntry {
  entry: FunctionReport;
  verdict: Verdict;
  /** Ranked. */
  findings: Finding[];
}

const keyOf = (surface: string, name: string) => `${surface} ${name}`;

function judge(entry: FunctionReport, findings: Finding[]): JudgedEntry {
  if (findings.length === 0) return { entry, verdict: entry.status, findings };
  const verdict = findings.some(({ state }) => state === 'new') ? 'failed' : 'accepted';
  return { entry, verdict, findings: rankFindings(findings) };
}

/** Every entry with its findings. A finding that belongs to none, such as a crash while loading, gets one. */
export function judgeEntries({ functions, findings }: Report): JudgedEntry[] {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const byEntry = (some: Finding[]) => groupBy(some, (finding) => keyOf(finding.surface, finding.function));
  const named = byEntry(findings);
  const judged = functions.map((entry) => {
    const listed = entry.findings.flatMap((id) => byId.get(id) ?? []);
    return judge(entry, [...new Set([...listed, ...(named.get(keyOf(entry.surface, entry.name)) ?? [])])]);
  });
  const placed = new Set(judged.flatMap((one) => one.findings));
  const others = [...byEntry(findings.filter((finding) => !placed.has(finding))).values()].map((group) => {
    const { function: name, surface } = group[0];
    const counts = { calls: 0, accepted: 0, findings: group.map(({ id }) => id) };
    return judge({ name, surface, status: 'failed', reason: null, signature: null, ...counts }, group);
  });
  return [...judged, ...others];
}

/** Why an entry neither passed nor failed. */
export function excuseOf({ entry, verdict, findings }: JudgedEntry): string {
  if (verdict === 'accepted')
    return [...new Set(findings.flatMap((one) => one.acceptedBecause ?? []))].join('; ');
  const obstacle = entry.obstacle ?? entry.refusal;
  if (verdict === 'unexercised' && obstacle) return `never got past "${obstacle}"`;
  return reasonOf(entry.reason, entry.deprecated);
}

/** `6 failed (2 causes), 16 passed, 1 skipped` */
export function tally(report: Report): string {
  const groups = groupBy(judgeEntries(report), ({ verdict }) => verdict);
  const causes = new Set(report.findings.filter(({ state }) => state === 'new').map(({ group }) => group))
    .size;
  return VERDICTS.flatMap((verdict) => {
    const count = groups.get(verdict)?.length ?? 0;
    if (verdict === 'failed') return `${count} failed${causes > 0 ? ` (${counted(causes, 'cause')})` : ''}`;
    return count > 0 ? `${count} ${verdict}` : [];
  }).join(', ');
}

/** Empty when every crash that could have failed the run was examined. */
export function unexaminedText({ unexamined }: Report): string {
  return unexamined ? `${counted(unexamined, 'crash', 'crashes')} left unexamined for want of time` : '';
}
