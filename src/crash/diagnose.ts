import { cudaFault } from '../checks/cuda/faults.js';
import type { ExitInfo, Diagnosis } from '../protocol/exit-info.js';
import { exit, unresolvedSymbol } from './recognisers/exit.js';
import { lastWords } from './recognisers/last-words.js';
import { killed, limit } from './recognisers/limits.js';
import { MEMORY_RECOGNISERS } from '../checks/registry.js';
import { excuseRefusal } from './sandbox.js';
import type { Recogniser, CrashLog } from './crash-log.js';
import { bySignal } from './recognisers/signals.js';
import { stackOverflow } from './recognisers/stack-overflow.js';

export interface DiagnosisContext {
  /** Whether the module at this path is the addon or a library of its own. */
  isTarget(module: string): boolean;
  /** False when the child ran unconfined, so that no refusal is of our making. Default: true. */
  sandboxed?: boolean;
}

/** The first that knows a crash names it. */
const RECOGNISERS: Recogniser[] = [
  cudaFault,
  limit,
  killed,
  ...MEMORY_RECOGNISERS,
  unresolvedSymbol,
  exit,
  stackOverflow,
  lastWords,
];

/** Enough for last words and the two stack traces that may follow them. */
const OUTPUT_CHARACTERS = 64 * 1024;
const OUTPUT_LINES = 400;
const LINE_CHARACTERS = 4000;
const MESSAGE_CHARACTERS = 500;

/** Says what a crash means. Pure. */
export function diagnose(exit: ExitInfo, context: DiagnosisContext): Diagnosis {
  const log: CrashLog = {
    ...exit,
    signal: exit.signal ?? exit.record?.signal,
    lines: exit.output
      .slice(-OUTPUT_CHARACTERS)
      .split(/\r?\n/)
      .slice(-OUTPUT_LINES)
      .map((line) => shorten(line, LINE_CHARACTERS)),
    targetFrames: exit.record?.frames.filter(({ module }) => module !== '' && context.isTarget(module)) ?? [],
  };
  const found = recognise(log);
  const diagnosis = context.sandboxed === false ? found : excuseRefusal(log, found);
  return { ...diagnosis, message: shorten(diagnosis.message, MESSAGE_CHARACTERS) };
}

function recognise(log: CrashLog): Diagnosis {
  for (const recogniser of RECOGNISERS) {
    const diagnosis = recogniser(log);
    if (diagnosis) return diagnosis;
  }
  return bySignal(log);
}

/** Cuts the middle: the start says what happened, and the end says where. */
function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length / 2 - 1)}…${text.slice(-length / 2)}`.toWellFormed();
}
