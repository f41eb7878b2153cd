// The notes that only the end of a run can give.
import { unmatchedPatterns } from '../../target/select.js';
import { draftNote } from '../../triage/verdict.js';
import { isHang, type Case } from '../../triage/crash-queue.js';
import type { TargetState } from '../../search/target-state.js';
import type { Findings } from '../../findings/findings.js';
import type { Session } from '../../executor/session.js';

function noteUntriaged(findings: Findings, waiting: Case[]): void {
  const left = waiting.filter(
    ({ surface, crash, entry }) => !findings.isDuplicate(crash.outcome, entry ?? '', surface.context),
  );
  const unblamed = left.filter(
    ({ surface, entry }) => findings.idsOf(surface.surface, entry ?? '').length === 0,
  );
  for (const one of unblamed) {
    const state = one.surface.entries.get(one.entry ?? '');
    if (state && !isHang(one)) state.hasUntriagedCrash = true;
  }
  for (const { surface, crash } of new Map(unblamed.map((one) => [one.entry, one])).values()) {
    const { kind, message } = crash.outcome.diagnosis;
    const text = `${kind}: ${message}. There was no time left to confirm it.`;
    findings.note(draftNote('budget', text, crash.program, crash.outcome), surface.context.spec.moduleSet);
  }
  if (left.length === unblamed.length) return;
  // A note's id is a hash of these words, so they stay as they were released.
  const message = `${left.length - unblamed.length} more deaths, of entries that have a finding already, were not examined.`;
  findings.note({ type: 'note', kind: 'budget', entry: null, message });
}

export function noteLeftovers(
  { options }: Session,
  targetState: TargetState,
  findings: Findings,
  waiting: Case[],
): void {
  const entries = targetState.surfaces.flatMap((surface) => [...surface.entries.values()]);
  for (const { entry, signature, isFuzzed } of entries) {
    const message = isFuzzed && entry.native ? signature.disagreement() : undefined;
    if (message) findings.note({ type: 'note', kind: 'types-differ', entry: entry.name, message });
  }
  noteUntriaged(findings, waiting);
  const names = entries.map(({ entry }) => entry.name);
  for (const message of unmatchedPatterns(options, names))
    findings.note({ type: 'note', kind: 'config', entry: null, message });
}
