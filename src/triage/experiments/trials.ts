// Runs changed copies of one failing program, and tells what becomes of its fault.
import { sameFault, type Level } from '../../detect/crash/same-fault.js';
import { callsOf, type Call, type Program, type Step } from '../../program/program.js';
import type { FailingProgram } from '../../protocol/crash.js';
import { crashOf, type CrashOutcome, type Outcome } from '../../protocol/outcome.js';
import type { Reproducer } from '../../protocol/reproducer.js';
import { omit } from '../../support/omit.js';

/** `other`: another fault. `void`: the trial was not made, or did not get as far as its last call. */
export type Result = 'same' | 'other' | 'accepted' | 'refused' | 'void';

export interface Trial {
  result: Result;
  outcome?: CrashOutcome;
  /** Of the last call, where that was accepted or refused. */
  trace?: string;
}

const MOST_TRIALS = 50;

export const isClean = ({ result }: Trial): boolean => result === 'accepted' || result === 'refused';
export const isCured = (trial: Trial): boolean => isClean(trial) || trial.result === 'other';

export class Trials {
  /** Several experiments may ask for one change, which is run once. */
  private readonly made = new Map<string, Outcome>();

  constructor(
    /** The plainest program so far that has the fault. */
    public current: FailingProgram,
    private readonly reproducer: Reproducer,
    private readonly mayRun: (program: Program) => boolean,
    private readonly level: Level,
  ) {}

  get steps(): Step[] {
    return this.current.program.steps;
  }

  get last(): Call {
    return callsOf(this.current.program).at(-1)!;
  }

  try(steps: Step[]): Promise<Trial> {
    return this.run({ ...this.current.program, steps });
  }

  /** If the fault stays, the change is kept. */
  async adopt(steps: Step[], program: Program = { ...this.current.program, steps }): Promise<Trial> {
    const trial = await this.run(program);
    if (trial.result === 'same' && trial.outcome) this.current = { program, outcome: trial.outcome };
    return trial;
  }

  /** Does without the rounds and the `try` blocks, if the fault stays. */
  async simplify(): Promise<void> {
    const steps = this.steps.map((step) => (step.op === 'call' ? omit(step, 'caught') : step));
    const plain = { ...omit(this.current.program, 'repeat'), steps };
    if (JSON.stringify(plain) !== JSON.stringify(this.current.program)) await this.adopt(steps, plain);
  }

  private async run(program: Program): Promise<Trial> {
    const calls = callsOf(program);
    const last = calls.at(-1);
    const key = JSON.stringify(program);
    if (last && !this.made.has(key) && this.made.size < MOST_TRIALS && this.mayRun(program))
      this.made.set(key, await this.reproducer.run([program], program.ending ? 'script' : 'fork'));
    const ended = this.made.get(key);
    if (!last || !ended || ended.type === 'error') return { result: 'void' };
    const outcome = crashOf(ended);
    if (sameFault(this.level, this.current.outcome, outcome)) return { result: 'same', outcome };
    // Work that is merely slow must not pass for a cure.
    if (outcome?.diagnosis.excuse ?? (outcome?.exit.limit && outcome.exit.phase !== 'call'))
      return { result: 'void' };
    // A script counts no calls, and only one that ends well has made them all.
    if (program.ending) return { result: !outcome && ended.run.ending.status === 0 ? 'accepted' : 'void' };
    const tally = ended.run.counts.find(({ name }) => name === last.entry);
    if (!tally || tally.calls < calls.filter(({ entry }) => entry === last.entry).length)
      return { result: 'void' };
    if (outcome) return { result: 'other', outcome };
    return { result: tally.accepted === tally.calls ? 'accepted' : 'refused', trace: ended.run.trace };
  }
}
