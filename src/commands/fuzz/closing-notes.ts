// The notes that only the end of a run can give.
import { fails } from '../../triage/baseline/fails-run.js';
import type { Session } from '../../executor/session.js';
import type { Findings } from '../../triage/findings/findings.js';
import { plainNote } from '../../protocol/note-draft.js';
import { allEntries, surfaceNamed, type TargetState } from '../../search/target-state.js';
import { unmatchedPatterns } from '../../target/patterns.js';
import type { QueuedCrash } from '../../triage/crash-queue.js';
import { duplicateOf } from '../../triage/verdict.js';

/** Triage had no time for these. Each still ends as a duplicate or as a note. */
async function noteUntriaged(
  target: TargetState,
  findings: Findings,
  waiting: QueuedCrash[],
): Promise<QueuedCrash[]> {
  const left = waiting.filter(({ crash: { surface, outcome }, entry = '' }) => {
    const duplicate = duplicateOf(outcome, entry, { findingOf: findings.findingOf.bind(findings, surface) });
    if (duplicate) findings.fileDuplicate(duplicate, surface);
    return !duplicate;
  });
  await Promise.all(
    left.map(({ crash, entry = '' }) => {
      const surface = surfaceNamed(target, crash.surface);
      const state = surface?.entries.get(entry);
      if (state) state.hasUntriagedCrash = true;
      return findings.noteUnexamined(crash, surface?.spec.moduleSet);
    }),
  );
  return left;
}

/** Whether a crash would fail the run, if it turned out to be a new finding. */
export function couldFailRun(one: QueuedCrash, target: TargetState, failOn: string[]): boolean {
  const { surface, outcome } = one.crash;
  if (outcome.diagnosis.excuse) return false;
  const isForUsers = surface === 'public' || !surfaceNamed(target, 'public');
  const reach = surface === 'public' ? 'public' : isForUsers ? 'unknown' : 'native-only';
  return fails({ state: 'new', reach, kind: outcome.diagnosis.kind }, failOn);
}

/** Gives the crashes that stay unexamined. */
export async function addClosingNotes(
  { options }: Session,
  target: TargetState,
  findings: Findings,
  waiting: QueuedCrash[],
): Promise<QueuedCrash[]> {
  const entries = allEntries(target);
  for (const { entry, signature, isFuzzed } of entries) {
    const message = isFuzzed && entry.native ? signature.disagreement() : undefined;
    if (message) findings.note(plainNote('types-differ', message, entry.name));
  }
  const left = await noteUntriaged(target, findings, waiting);
  const names = entries.map(({ entry }) => entry.name);
  for (const message of unmatchedPatterns(options, names)) findings.note(plainNote('config', message));
  return left;
}
