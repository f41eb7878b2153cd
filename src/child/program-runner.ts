// Notes in the journal which program runs, and runs it under the check that it asks for.
import { WORD } from '../protocol/journal-layout.js';
import type { Program } from '../program/program.js';
import type { CallOutcome } from './caller.js';
import type { Instruments } from './instruments.js';
import type { StepRunner } from './step-runner.js';

export class ProgramRunner {
  constructor(
    readonly runner: StepRunner,
    private readonly words: Uint32Array,
    private readonly trials: Instruments['trials'],
  ) {}

  execute(index: number, program: Program, traced: boolean, shared = 0): Promise<void> | undefined {
    const { runner, words } = this;
    words[WORD.index] = index;
    if (traced) {
      words[WORD.traced] = index + 1;
      words[WORD.traceLength] = 0;
    }
    const check = program.watch?.check && this.trials.get(program.watch.check);
    if (!check) return runner.run(program, shared);
    return check({
      async run(afterCall) {
        const outcomes: CallOutcome[] = [];
        runner.onOutcome = (outcome) => (outcomes.push(outcome), afterCall?.());
        await runner.run(program);
        runner.onOutcome = runner.outcome = undefined;
        return outcomes.map(({ call, threw, result, answer, args }) => ({
          entry: call.entry,
          threw,
          result: answer ?? result,
          args,
        }));
      },
      collect: () => runner.collect(),
      skip: program.watch?.skip,
    });
  }
}
