import { vi } from 'vitest';
import { noInstruments } from '../../src/child/instruments.js';
import type { Loaded } from '../../src/child/load.js';
import type { Child } from '../../src/child/start.js';
import { StepRunner } from '../../src/child/step-runner.js';
import { TURN_WORDS, writeTurn } from '../../src/mutate/loop.js';
import { HEAD_WORDS, WORD } from '../../src/protocol/journal-layout.js';
import type { Message } from '../../src/protocol/messages.js';

/** A child without the probe, whose journal is in this process. */
export function bareChild(): Child & { messages: Message[]; turns: number[] } {
  const messages: Message[] = [];
  const turns: number[] = [];
  const words = new Uint32Array(HEAD_WORDS);
  return {
    messages,
    turns,
    launch: {
      confinement: 'none',
      moduleSet: { surface: 'native', root: '/addon.node', modules: [{ file: '' }] },
      classes: [],
      techniques: [],
      checks: [],
    },
    probe: undefined,
    journal: {
      words,
      noteTurn(number, turn) {
        writeTurn(turns, number * TURN_WORDS, turn);
        words[WORD.turns] = number + 1;
      },
      flush: undefined,
      send: (message) => messages.push(message) > 0,
      readOrder: () => undefined,
      readTrace: () => '',
    },
    binaries: [],
    hasJob: true,
  };
}

/** A runner takes the working directory for its scratch folder. */
export function runnerIn(scratch: string, loaded: Loaded, child: Child = bareChild()): StepRunner {
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(scratch);
  const runner = new StepRunner(child, loaded, noInstruments());
  cwd.mockRestore();
  return runner;
}
