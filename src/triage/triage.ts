// The way into triage. It calls nothing back: all that it learns is in what it returns.
import type { Crash } from '../protocol/crash.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { investigate } from './investigate.js';
import { keepingOthers } from './other-crashes.js';
import { duplicateOf, likelyEntry, type Verdict } from './verdict.js';
import type { Effort, TriageView } from './view.js';

export interface TriageResult {
  verdict: Verdict;
  /** Crashes at other sites, which it met as it changed the program. */
  others: Crash[];
}

export async function triage(
  crash: Crash,
  reproducer: Reproducer,
  view: TriageView,
  effort: Effort,
): Promise<TriageResult> {
  const { watched, others } = keepingOthers(reproducer, crash);
  const verdict =
    duplicateOf(crash.outcome, likelyEntry(crash) ?? '', view) ??
    (await investigate(crash, watched, view, effort));
  return { verdict, others };
}
