import type { Diagnosis } from '../../protocol/diagnosis.js';
import type { ExitInfo } from '../../protocol/exit-info.js';
import type { CrashContext } from './crash-context.js';
import type { CrashLog, Recogniser } from './crash-log.js';
import { exitCall, unresolvedSymbol } from './recognisers/exit.js';
import { lastWords } from './recognisers/last-words.js';
import { fileSize, limit } from './recognisers/limits.js';
import { bySignal } from './recognisers/signals.js';
import { stackOverflow } from './recognisers/stack-overflow.js';

/** The first that knows a crash names it. The checks' own come before these, which know less about the same crashes. */
const RECOGNISERS: Recogniser[] = [limit, fileSize, unresolvedSymbol, exitCall, stackOverflow, lastWords];

/** Enough for last words and the two stack traces that may follow them. */
const OUTPUT_CHARACTERS = 64 * 1024;
const OUTPUT_LINES = 400;
const LINE_CHARACTERS = 4000;
const MESSAGE_CHARACTERS = 500;

/** Says what a crash means. Pure. */
export function diagnose(exit: ExitInfo, context: CrashContext): Diagnosis {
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
  const diagnosis = recognise(log, context);
  return { ...diagnosis, message: shorten(diagnosis.message, MESSAGE_CHARACTERS) };
}

function recognise(log: CrashLog, { checks }: CrashContext): Diagnosis {
  for (const recogniser of [...checks.map((check) => check.recognise), ...RECOGNISERS]) {
    const diagnosis = recogniser?.(log);
    if (diagnosis) return diagnosis;
  }
  return bySignal(log);
}

/** Cuts the middle: the start says what happened, and the end says where. */
function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length / 2 - 1)}…${text.slice(-length / 2)}`.toWellFormed();
}
