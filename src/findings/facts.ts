// All that is known of one fault, for those who explain, group and rank it.
import { MEMORY_KINDS } from '../crash/memory-kinds.js';
import { callsOf } from '../program/program.js';
import type { FailingProgram } from '../protocol/crash.js';
import { decodeTrace, type TraceEvent } from '../protocol/trace.js';
import type { Frame } from '../report/report.js';
import type { Knowledge } from '../triage/review/knowledge.js';
import { passesSuspect } from '../triage/review/object-trials.js';
import type { Review } from '../triage/review/review.js';

export interface Facts extends FailingProgram {
  /** Absent until the trials have been made, and where they cannot be. */
  review?: Review;
  /** The binary's function that was called, or else the entry. */
  native: string;
  frames: Frame[];
  stacks: { title: string; frames: Frame[] }[];
  knowledge: Knowledge;
}

export const isThrow = ({ call }: TraceEvent): boolean => call.startsWith('napi_throw');

/** No trial has shown a cause, and the likeliest is an object of another type. */
export const mayBeForeign = (facts: Facts): boolean =>
  !facts.review?.reason &&
  MEMORY_KINDS.includes(facts.outcome.diagnosis.kind) &&
  passesSuspect(facts, facts.knowledge);

/** What the last call asked of Node-API since it last cleared an exception. Empty if another call failed. */
export function eventsOf({ program, outcome }: FailingProgram): TraceEvent[] {
  const isLast = callsOf(program).at(-1)?.entry === outcome.run.entry;
  const events = isLast ? decodeTrace(outcome.run.trace ?? '') : [];
  const cleared = events.findLastIndex(({ call }) => call === 'napi_get_and_clear_last_exception');
  // node-addon-api clears an exception only to throw it again, and dies of the second throw.
  return outcome.diagnosis.kind === 'fatal-error' ? events : events.slice(cleared + 1);
}

/** node-addon-api ends the process when it cannot throw, and nothing can be thrown in a worker that is being terminated. */
export const isThrowIntoTerminated = ({ program, outcome: { diagnosis } }: Facts): boolean =>
  (program.workers?.end ?? 'return') !== 'return' &&
  diagnosis.kind === 'fatal-error' &&
  diagnosis.message.includes('ThrowAsJavaScriptException');
