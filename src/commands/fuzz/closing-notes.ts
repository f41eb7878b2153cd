// The notes that only the end of a run can give.
import { unmatchedPatterns } from '../../target/select.js';
import { remark } from '../../triage/verdict.js';
import { isHang, type Case } from '../../triage/crash-queue.js';
import type { Field } from '../../search/target-state.js';
import type { Findings } from '../../findings/findings.js';
import type { Session } from '../../executor/session.js';

function noteUnheard(findings: Findings, waiting: Case[]): void {
  const left = waiting.filter(
    ({ arena, suspect, entry }) => !findings.absorbs(suspect.failure, entry ?? '', arena.grounds),
  );
  const unblamed = left.filter(({ arena, entry }) => findings.idsOf(arena.surface, entry ?? '').length === 0);
  for (const one of unblamed) {
    const subject = one.arena.subjects.get(one.entry ?? '');
    if (subject && !isHang(one)) subject.hasUnheardDeath = true;
  }
  for (const { arena, suspect } of new Map(unblamed.map((one) => [one.entry, one])).values()) {
    const { kind, message } = suspect.failure.diagnosis;
    const text = `${kind}: ${message}. There was no time left to confirm it.`;
    findings.note(remark('budget', text, suspect.program, suspect.failure), arena.grounds.venue.realm);
  }
  if (left.length === unblamed.length) return;
  const message = `${left.length - unblamed.length} more deaths, of entries that have a finding already, were not examined.`;
  findings.note({ type: 'note', kind: 'budget', entry: null, message });
}

export function noteLeftovers({ options }: Session, field: Field, findings: Findings, waiting: Case[]): void {
  const subjects = field.arenas.flatMap((arena) => [...arena.subjects.values()]);
  for (const { entry, signature, isFuzzed } of subjects) {
    const message = isFuzzed && entry.native ? signature.disagreement() : undefined;
    if (message) findings.note({ type: 'note', kind: 'types-differ', entry: entry.name, message });
  }
  noteUnheard(findings, waiting);
  const names = subjects.map(({ entry }) => entry.name);
  for (const message of unmatchedPatterns(options, names))
    findings.note({ type: 'note', kind: 'config', entry: null, message });
}
