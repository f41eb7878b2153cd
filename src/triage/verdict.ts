import type { Slice } from '../generate/slice.js';
import { callsOf, type Program } from '../program/program.js';
import type { Finding } from '../report/report.js';
import type { CrashOutcome } from '../crash/outcome-of.js';

/** A crash that has yet to be understood. */
export interface Crash {
  program: Program;
  outcome: CrashOutcome;
  /** The slice that it ended, whose earlier programs may be the cause. */
  history?: { slice: Slice; names: string[] };
  /** Stand for what the same child had run in earlier slices. */
  before?: Program[];
}

/** A fault that recurred in a fresh process. */
export interface Fault {
  type: 'fault';
  program: Program;
  outcome: CrashOutcome;
  entry: string;
  confirmed: Finding['confirmed'];
  /** The time limit under which it shows. */
  callMs: number;
}

/** Worth a look, but no proven fault. */
export interface NoteDraft {
  type: 'note';
  kind: string;
  entry: string | null;
  message: string;
  program?: Program;
  output?: string;
  /** Of the crash that it is about. */
  site?: string;
}

export type Verdict = Fault | NoteDraft | { type: 'known' } | undefined;

/** The entry of a fault that needs no call. */
export const LOADING = '(load)';

/** The call that was running. A fault that comes later is the last call's, since shrinking has left no call that does not matter. */
export function blamedEntry(program: Program, { exit, run }: CrashOutcome): string {
  const last = program.steps.findLast((step) => step.op === 'call')?.entry;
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
