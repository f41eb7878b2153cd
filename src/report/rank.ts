import { SEVERITIES, type Severity } from '../crash/kinds.js';
import { kindOf } from './kinds.js';
import type { Finding } from './report.js';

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
function compareText(one: string, other: string): number {
  return one < other ? -1 : Number(one > other);
}

/** In the order to read them: new, public, then by severity. The order in which they were found plays no part. */
export function rankFindings(findings: readonly Finding[]): Finding[] {
  return findings
    .map((finding) => ({ finding, severity: SEVERITIES.indexOf(severityOf(finding)) }))
    .sort(
      ({ finding: one, severity }, { finding: other, severity: otherSeverity }) =>
        Number(other.state === 'new') - Number(one.state === 'new') ||
        Number(other.reach === 'public') - Number(one.reach === 'public') ||
        severity - otherSeverity ||
        compareText(one.function, other.function) ||
        compareText(one.id, other.id),
    )
    .map(({ finding }) => finding);
}
