// Notes in the journal which program runs, and runs it under the check that it asks for.
import type { Generated } from '../mutate/slice.js';
import { WORD } from '../protocol/journal-layout.js';
import type { Program, Step } from '../program/program.js';
import type { Scope } from './build.js';
import type { CallOutcome } from './caller.js';
import type { Instruments } from './instruments.js';
import type { StepRunner } from './step-runner.js';

export class ProgramRunner {
  jobMs: number | undefined;
  /** The prologue that this process last ran, and whether that left it set up. */
  private prologue: { steps?: Step[]; hasWorked: boolean } = { hasWorked: false };

  /** `traces`: the search can learn from what a call asks Node-API. */
  constructor(
    readonly runner: StepRunner,
    private readonly words: Uint32Array,
    private readonly instruments: Instruments,
    readonly traces: boolean,
  ) {}

  /** Runs the prologue, unless that is in place. */
  setUp(index: number, steps: Step[] | undefined): Promise<void> | undefined {
    const { prologue, instruments } = this;
    if (!steps) return undefined;
    if (steps !== prologue.steps && JSON.stringify(steps) === JSON.stringify(prologue.steps))
      prologue.steps = steps;
    if (steps === prologue.steps && !(prologue.hasWorked && !instruments.isSetUp?.())) return undefined;
    return Promise.resolve(this.execute(index, { steps }, false)).then(() => {
      this.prologue = { steps, hasWorked: instruments.isSetUp?.() ?? false };
    });
  }

  /** For the search, which then finds the outcome of the focus in the runner. */
  executeFocus(
    index: number,
    { program, focus }: Generated,
    traced: boolean,
    earlier?: Scope,
  ): Promise<void> | undefined {
    const { runner, instruments } = this;
    runner.focus = focus;
    runner.caller.traced = traced ? focus : undefined;
    if (!traced) return this.execute(index, program, false, earlier);
    instruments.coverage?.recordComparisons(true);
    const pending = this.execute(index, program, true, earlier);
    const stop = () => instruments.coverage?.recordComparisons(false);
    return pending ? pending.then(stop) : void stop();
  }

  execute(index: number, program: Program, traced: boolean, earlier?: Scope): Promise<void> | undefined {
    const { runner, words } = this;
    words[WORD.index] = index;
    if (traced) {
      words[WORD.traced] = index + 1;
      words[WORD.traceLength] = 0;
    }
    const check = program.watch?.check && this.instruments.trials.get(program.watch.check);
    if (!check) return runner.run(program, earlier);
    return check({
      async run(mark) {
        const outcomes: CallOutcome[] = [];
        runner.onCall = () => mark?.(outcomes.length);
        runner.onOutcome = (outcome) => outcomes.push(outcome);
        await runner.run(program);
        runner.onCall = runner.onOutcome = runner.outcome = undefined;
        mark?.(outcomes.length);
        return outcomes.map(({ call, threw, result, answer, args }) => ({
          entry: call.entry,
          threw,
          result: answer ?? result,
          args,
          folder: runner.folder,
        }));
      },
      collect: () => runner.collect(),
      skip: program.watch?.skip,
      jobMs: this.jobMs,
    });
  }
}
