import { cudaFault } from '../checks/cuda/faults.js';
import type { Death, Diagnosis } from '../protocol/exit-info.js';
import { exit, unresolvedSymbol } from './recognisers/exit.js';
import { lastWords } from './recognisers/last-words.js';
import { killed, limit } from './recognisers/limits.js';
import { MEMORY_RECOGNISERS } from '../checks/registry.js';
import { excuseRefusal } from './sandbox.js';
import type { Recogniser, Scene } from './crash-log.js';
import { bySignal } from './recognisers/signals.js';
import { stackOverflow } from './recognisers/stack-overflow.js';

export interface DiagnosisContext {
  /** Whether the module at this path is the addon or a library of its own. */
  isTarget(module: string): boolean;
  /** False when the child ran unconfined, so that no refusal is of our making. Default: true. */
  sandboxed?: boolean;
}

/** The first that knows a death names it. */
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

/** Says what a death means. Pure. */
export function diagnose(death: Death, context: DiagnosisContext): Diagnosis {
  const scene: Scene = {
    ...death,
    signal: death.signal ?? death.record?.signal,
    lines: death.output
      .slice(-OUTPUT_CHARACTERS)
      .split(/\r?\n/)
      .slice(-OUTPUT_LINES)
      .map((line) => shorten(line, LINE_CHARACTERS)),
    targetFrames:
      death.record?.frames.filter(({ module }) => module !== '' && context.isTarget(module)) ?? [],
  };
  const found = recognise(scene);
  const diagnosis = context.sandboxed === false ? found : excuseRefusal(scene, found);
  return { ...diagnosis, message: shorten(diagnosis.message, MESSAGE_CHARACTERS) };
}

function recognise(scene: Scene): Diagnosis {
  for (const recogniser of RECOGNISERS) {
    const diagnosis = recogniser(scene);
    if (diagnosis) return diagnosis;
  }
  return bySignal(scene);
}

/** Cuts the middle: the start says what happened, and the end says where. */
function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length / 2 - 1)}…${text.slice(-length / 2)}`.toWellFormed();
}
