import { SEVERITIES, type Severity } from '../detect/crash/kinds.js';
import { kindOf } from './kinds.js';
import { USES, type Finding } from './report.js';

/** For a stored report that has no `nearNull`: an address in the first 64 KiB, where Linux maps nothing. */
const NEAR_NULL = /\bat 0x0*[\da-f]{1,4}\b/;

export function severityOf({
  kind,
  access,
  message,
  nearNull,
}: Pick<Finding, 'kind' | 'access' | 'message' | 'nearNull'>): Severity {
  if (kind === 'segfault' && (nearNull ?? NEAR_NULL.test(message))) return 'null';
  const { severity, byAccess } = kindOf(kind);
  if (!byAccess || !access) return severity;
  return access === 'read' ? 'read' : 'write';
}

/** Not by locale, which differs between machines. */
export function compareText(one: string, other: string): number {
  return one < other ? -1 : Number(one > other);
}

const byState = (one: Finding, other: Finding) => Number(other.state === 'new') - Number(one.state === 'new');

function byUrgency(one: Finding, other: Finding): number {
  return (
    USES.indexOf(one.use ?? 'misuse') - USES.indexOf(other.use ?? 'misuse') ||
    Number(other.reach === 'public') - Number(one.reach === 'public') ||
    SEVERITIES.indexOf(severityOf(one)) - SEVERITIES.indexOf(severityOf(other)) ||
    Number(!!other.explanation) - Number(!!one.explanation) ||
    compareText(one.function, other.function) ||
    compareText(one.id, other.id)
  );
}

/** In the order to read them: new before accepted, then by cause, and within a cause the most ordinary first. */
export function rankFindings(findings: readonly Finding[]): Finding[] {
  return findings.toSorted(
    (one, other) =>
      byState(one, other) || (one.causeNumber ?? 0) - (other.causeNumber ?? 0) || byUrgency(one, other),
  );
}

/** Numbers the causes of a whole report, each by its most urgent finding, and ranks the findings. */
export function numberCauses(findings: readonly Finding[]): Finding[] {
  const numbers = new Map<string, number>();
  for (const finding of findings.toSorted((one, other) => byState(one, other) || byUrgency(one, other))) {
    finding.causeNumber = numbers.get(finding.group) ?? numbers.size + 1;
    numbers.set(finding.group, finding.causeNumber);
  }
  return rankFindings(findings);
}
