// All that is known of one fault, for those who explain, group and rank it.
import type { FailingProgram } from '../../protocol/crash.js';
import type { Frame } from '../../report/report.js';
import type { Proof } from '../experiments/experiment.js';
import type { Knowledge } from '../experiments/knowledge.js';
import type { Review } from '../review.js';

export interface Facts extends FailingProgram {
  /** Absent until the trials have been made, and where they cannot be. */
  review?: Review;
  proof?: Proof;
  /** The binary's function that was called, or else the entry. */
  native: string;
  /** The path of the addon in which that lies. */
  binary: string;
  isTarget: (module: string) => boolean;
  frames: Frame[];
  stacks: { title: string; frames: Frame[] }[];
  knowledge: Knowledge;
}

/**
 * node-addon-api ends the process when it cannot throw, and nothing can be thrown in a worker that is being
 * terminated. With C++ exceptions it throws one of those instead, where nothing catches it.
 */
export const isThrowIntoTerminated = ({ program, outcome: { diagnosis } }: Facts): boolean =>
  program.ending === 'worker' &&
  program.workers?.end !== 'return' &&
  /^(FATAL ERROR: .*ThrowAsJavaScriptException|uncaught Napi::Error$)/.test(diagnosis.message);
