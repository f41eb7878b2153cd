// Learns from what a slice left behind.
import type { Generated, Slice } from '../mutate/slice.js';
import type { Outcome } from '../protocol/outcome.js';
import { learnFromEnd, learnFromMessages, type Teaching } from './learn-from.js';
import { learnTriggers } from './learn-triggers.js';
import type { Candidate } from './priors.js';

/** True if it showed anything new. */
export function learnFromSlice(
  teaching: Teaching,
  candidate: Candidate,
  slice: Slice,
  outcome: Outcome,
  programAt: (index: number) => Generated,
): boolean {
  const { state } = candidate;
  const { run } = outcome;
  const lesson = { ...candidate, params: slice.focus.params, programAt };
  state.programs += run.index + 1;
  const { news, slow } = learnFromMessages(teaching, run.messages, () => lesson);
  const owning = new Set(run.messages.flatMap((one) => (one.type === 'owner' ? one.index : [])));
  for (const [index, program] of slice.fixed.slice(0, run.index + 1).entries())
    if (state.stored.noteRun(program, owning.has(index))) state.queued.push(program);
  state.queued.unshift(...slice.fixed.slice(run.index + 1));
  const ran = { count: run.index, indexOf: (number: number) => number };
  learnTriggers(lesson, ran, slow, run.exit && { ...run.exit, index: run.index }, teaching.random);
  // Where most accepted calls are slow, that is the entry's pace.
  if (slow.length > (run.counts[0]?.accepted ?? 0) / 2) state.slowMs *= 2;
  learnFromEnd(lesson, outcome);
  return news.size > 0;
}
