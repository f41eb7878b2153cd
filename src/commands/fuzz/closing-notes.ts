// The notes that only the end of a run can give.
import { fails } from '../../triage/baseline/fails-run.js';
import type { Session } from '../../executor/session.js';
import type { Findings } from '../../triage/findings/findings.js';
import { plainNote } from '../../protocol/note-draft.js';
import { allEntries, surfaceNamed, type TargetState } from '../../search/target-state.js';
import { unmatchedPatterns } from '../../target/patterns.js';
import type { QueuedCrash } from '../../triage/crash-queue.js';
import { draftNote, duplicateOf } from '../../triage/verdict.js';

/** Triage had no time for these. Each still ends as a duplicate, as a note, or in a count. */
function noteUntriaged(target: TargetState, findings: Findings, waiting: QueuedCrash[]): QueuedCrash[] {
  const left = waiting.filter(({ crash: { surface, outcome }, entry = '' }) => {
    const duplicate = duplicateOf(outcome, entry, { findingOf: findings.findingOf.bind(findings, surface) });
    if (duplicate) findings.fileDuplicate(duplicate, surface);
    return !duplicate;
  });
  const unblamed = left.filter(({ crash, entry = '' }) => findings.idsOf(crash.surface, entry).length === 0);
  for (const one of unblamed) {
    const state = surfaceNamed(target, one.crash.surface)?.entries.get(one.entry ?? '');
    if (state) state.hasUntriagedCrash = true;
  }
  for (const { crash } of new Map(unblamed.map((one) => [one.entry, one])).values()) {
    const { kind, message } = crash.outcome.diagnosis;
    const text = `${kind}: ${message}. There was no time left to confirm it.`;
    findings.note(
      draftNote('budget', text, crash.program, crash.outcome),
      surfaceNamed(target, crash.surface)?.spec.moduleSet,
    );
  }
  if (left.length === unblamed.length) return left;
  // A note's id is a hash of these words, so they stay as they were released.
  const message = `${left.length - unblamed.length} more deaths, of entries that have a finding already, were not examined.`;
  findings.note(plainNote('budget', message));
  return left;
}

/** Whether a crash that was not examined may be a finding that fails the run. A call that was stopped is most often only slow. */
export function couldFailRun(one: QueuedCrash, target: TargetState, failOn: string[]): boolean {
  const { surface, outcome } = one.crash;
  if (one.isAccepted || outcome.exit.limit || outcome.diagnosis.excuse) return false;
  const isForUsers = surface === 'public' || !surfaceNamed(target, 'public');
  const reach = surface === 'public' ? 'public' : isForUsers ? 'unknown' : 'native-only';
  return fails({ state: 'new', reach, kind: outcome.diagnosis.kind }, failOn);
}

/** Gives the crashes that stay unexamined. */
export function addClosingNotes(
  { options }: Session,
  target: TargetState,
  findings: Findings,
  waiting: QueuedCrash[],
): QueuedCrash[] {
  const entries = allEntries(target);
  for (const { entry, signature, isFuzzed } of entries) {
    const message = isFuzzed && entry.native ? signature.disagreement() : undefined;
    if (message) findings.note(plainNote('types-differ', message, entry.name));
  }
  const left = noteUntriaged(target, findings, waiting);
  const names = entries.map(({ entry }) => entry.name);
  for (const message of unmatchedPatterns(options, names)) findings.note(plainNote('config', message));
  return left;
}
