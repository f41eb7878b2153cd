import { callsOf, type Program } from '../program/program.js';
import type { Crash, FailingProgram } from '../protocol/crash.js';
import type { NoteDraft } from '../protocol/note-draft.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Finding } from '../report/report.js';
import type { Proof } from './experiments/experiment.js';
import type { TriageView } from './view.js';

/** A fault that recurred in a fresh process. */
export interface Fault extends FailingProgram {
  type: 'fault';
  entry: string;
  confirmed: Finding['confirmed'];
  /** The time limit under which it shows. */
  callMs: number;
  /** What a trial has shown already, as triage looked for a misuse. */
  proof?: Proof;
  /** What the sandbox refused before it. It also occurs when that seems to succeed, with no content. */
  refused?: string;
}

export interface Duplicate {
  type: 'duplicate';
  /** Of the finding. */
  id: string;
  /** The entry that has now been seen to reach it. A fault that comes after the calls is no one entry's. */
  entry?: string;
}

/** Nothing to report. */
export interface Dismissal {
  type: 'dismissed';
  reason: 'finishes in time' | 'asked for too much' | 'written by JavaScript' | 'needs more than a glance';
}

export type Verdict = Fault | NoteDraft | Duplicate | Dismissal;

/** The entry of a fault that needs no call. */
export const LOADING = '(load)';

/** The call that was running. A fault that comes later is the last call's, since shrinking has left no call that does not matter. */
export function blamedEntry(program: Program, { exit, run }: CrashOutcome): string {
  const last = program.steps.findLast((step) => step.op === 'call')?.entry ?? program.script?.entries.at(-1);
  const { entry, cudaEntry } = exit.record?.facts ?? {};
  const launcher = callsOf(program).find((call) => call.entry === cudaEntry)?.entry;
  return entry ?? launcher ?? (exit.phase === 'call' ? run.entry : undefined) ?? last ?? LOADING;
}

export function draftNote(kind: string, message: string, program: Program, outcome: CrashOutcome): NoteDraft {
  return {
    type: 'note',
    kind,
    entry: blamedEntry(program, outcome),
    message,
    program,
    output: outcome.exit.output,
    site: outcome.diagnosis.site,
  };
}

export function duplicateOf(
  outcome: CrashOutcome,
  entry: string,
  view: Pick<TriageView, 'findingOf'>,
): Duplicate | undefined {
  const id = view.findingOf(outcome, entry);
  if (id === undefined) return undefined;
  return { type: 'duplicate', id, ...(outcome.exit.phase === 'call' && { entry }) };
}

/** The entry that seems to be at fault, before anything is shrunk. Undefined for a crash away from any call. */
export function likelyEntry({ program, outcome: { exit, run }, focus }: Crash): string | undefined {
  const isLate = exit.phase === 'gc' || exit.phase === 'exit' || program.ending !== undefined;
  const running = exit.phase === 'call' ? run.entry : undefined;
  return exit.record?.facts?.entry ?? (isLate ? undefined : (running ?? focus));
}

/** A fault that shows each time is given so many runs. */
export const STEADY_RUNS = 2;
export const CHANCY_RUNS = { least: 10, most: 100 };
const CHANCE_OF_A_MISS = 0.01;

/** After so many runs without it, a fault that is still there would almost surely have shown. */
export function runsToBeSure({ confirmed: { runs, hits }, program, outcome }: Fault): number {
  const isRace =
    outcome.exit.phase === 'async' || program.repeat !== undefined || program.workers !== undefined;
  if (runs > 0 && hits === runs && !isRace) return STEADY_RUNS;
  // A few runs overrate a rare fault, so two more misses are counted.
  const needed = Math.ceil(Math.log(CHANCE_OF_A_MISS) / Math.log(1 - Math.max(1, hits) / (runs + 2)));
  return Math.min(CHANCY_RUNS.most, Math.max(CHANCY_RUNS.least, needed));
}
