import type { Slice } from '../generate/slice.js';
import { callsOf, type Program } from '../program/program.js';
import type { Finding } from '../report/report.js';
import type { Failure } from '../crash/outcome-of.js';

/** A death that has yet to be understood. */
export interface Suspect {
  program: Program;
  failure: Failure;
  /** The slice that it ended, whose earlier programs may be the cause. */
  history?: { slice: Slice; names: string[] };
  /** Stand for what the same child had run in earlier slices. */
  before?: Program[];
}

/** A fault that recurred in a fresh process. */
export interface Fault {
  type: 'fault';
  program: Program;
  failure: Failure;
  entry: string;
  confirmed: Finding['confirmed'];
  /** The time limit under which it shows. */
  callMs: number;
}

/** Worth a look, but no proven fault. */
export interface Remark {
  type: 'note';
  kind: string;
  entry: string | null;
  message: string;
  program?: Program;
  output?: string;
  /** Of the death that it is about. */
  site?: string;
}

export type Verdict = Fault | Remark | { type: 'known' } | undefined;

/** The entry of a fault that needs no call. */
export const LOADING = '(load)';

/** The call that was running. A fault that comes later is the last call's, since shrinking has left no call that does not matter. */
export function blamedEntry(program: Program, { death, run }: Failure): string {
  const last = program.steps.findLast((step) => step.op === 'call')?.entry;
  const { entry, cudaEntry } = death.record?.facts ?? {};
  const launcher = callsOf(program).find((call) => call.entry === cudaEntry)?.entry;
  return entry ?? launcher ?? (death.phase === 'call' ? run.entry : undefined) ?? last ?? LOADING;
}

export function remark(kind: string, message: string, program: Program, failure: Failure): Remark {
  return {
    type: 'note',
    kind,
    entry: blamedEntry(program, failure),
    message,
    program,
    output: failure.death.output,
    site: failure.diagnosis.site,
  };
}
