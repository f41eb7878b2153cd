// Runs changed copies of one failing program, and tells what becomes of its fault.
import { MEMORY_KINDS } from '../../crash/memory-kinds.js';
import { callsOf, type Call, type Program, type Step } from '../../program/program.js';
import type { FailingProgram } from '../../protocol/crash.js';
import { crashOf, type CrashOutcome } from '../../protocol/outcome.js';
import type { Reproducer } from '../../protocol/reproducer.js';
import { omit } from '../../support/omit.js';

/** `other`: another fault. `void`: the trial was not made, or did not get as far as its last call. */
export type Result = 'same' | 'other' | 'accepted' | 'refused' | 'void';

const MOST_TRIALS = 40;

export const isClean = (result: Result): boolean => result === 'accepted' || result === 'refused';
export const isCured = (result: Result): boolean => isClean(result) || result === 'other';

export const isWild = ({ diagnosis }: CrashOutcome): boolean =>
  MEMORY_KINDS.includes(diagnosis.kind) && !diagnosis.nearNull;

export function isSameFault(one: CrashOutcome, other: CrashOutcome): boolean {
  if (one.exit.limit ?? other.exit.limit) return one.exit.limit === other.exit.limit;
  if (one.diagnosis.site === other.diagnosis.site) return true;
  // A wild pointer strikes elsewhere with any change to the program.
  return (
    isWild(one) && isWild(other) && one.exit.phase === other.exit.phase && one.run.entry === other.run.entry
  );
}

export class Trials {
  private count = 0;

  constructor(
    /** The plainest program so far that has the fault. */
    public current: FailingProgram,
    private readonly reproducer: Reproducer,
    private readonly mayRun: (program: Program) => boolean,
  ) {}

  get steps(): Step[] {
    return this.current.program.steps;
  }

  get last(): Call {
    return callsOf(this.current.program).at(-1)!;
  }

  async try(steps: Step[]): Promise<Result> {
    return (await this.run(steps)).result;
  }

  /** If the fault stays, the change is kept. */
  async adopt(steps: Step[]): Promise<Result> {
    const { result, failing } = await this.run(steps);
    if (result === 'same' && failing) this.current = failing;
    return result;
  }

  /** Does without the rounds and the `try` blocks, if the fault stays. */
  async simplify(): Promise<void> {
    const steps = this.steps.map((step) => (step.op === 'call' ? omit(step, 'caught') : step));
    const plain = { ...omit(this.current.program, 'repeat'), steps };
    if (JSON.stringify(plain) === JSON.stringify(this.current.program)) return;
    this.current = (await this.run(steps, plain)).failing ?? this.current;
  }

  private async run(
    steps: Step[],
    program: Program = { ...this.current.program, steps },
  ): Promise<{ result: Result; failing?: FailingProgram }> {
    const calls = callsOf(program);
    const last = calls.at(-1);
    if (!last || this.count++ >= MOST_TRIALS || !this.mayRun(program)) return { result: 'void' };
    const ended = await this.reproducer.run([program], 'fork');
    const outcome = crashOf(ended);
    if (outcome && isSameFault(this.current.outcome, outcome))
      return { result: 'same', failing: { program, outcome } };
    const tally = ended.run.counts.find(({ name }) => name === last.entry);
    const isReached = tally && tally.calls >= calls.filter(({ entry }) => entry === last.entry).length;
    // Work that is merely slow must not pass for a cure.
    const isUnfinished = outcome?.exit.limit && outcome.exit.phase !== 'call';
    if (!isReached || ended.type === 'error' || isUnfinished || outcome?.diagnosis.excuse)
      return { result: 'void' };
    return { result: outcome ? 'other' : tally.accepted === tally.calls ? 'accepted' : 'refused' };
  }
}
