// Shares a part of the search among the stages that run correct programs under a condition.
import type { Budget } from '../budget.js';
import type { Stage, StageResult } from './stage.js';

const SHARE = 0.15;
/** A repeat that shows nothing counts for so many times its cost, and a run that shows something for nothing. */
const FRUITLESS_FACTOR = 6;
/** About the start of a process, so that a stage which needs one gets as many turns as those that fork. */
const LEAST_TURN_MS = 250;
const SLICES_PER_TURN = 2;
/** A stage that had nothing to do is asked again after so many slices. */
const REST_SLICES = 8;

interface Account {
  stage: Stage;
  spent: number;
  restsUntil: number;
}

export class ConditionScheduler {
  private readonly accounts: Account[];
  private spentMs = 0;
  private lastSlice = 0;

  constructor(
    stages: Stage[],
    private readonly budget: Pick<Budget, 'isCounted' | 'searchMs'>,
  ) {
    this.accounts = stages.map((stage) => ({ stage, spent: 0, restsUntil: 0 }));
  }

  /** Runs the stage that has spent least, if one is due after so many `slices`. */
  async run(
    slices: number,
    runStage: (stage: Stage) => Promise<StageResult | undefined>,
  ): Promise<StageResult | undefined> {
    const { budget } = this;
    const since = slices - this.lastSlice;
    if (budget.isCounted ? since < SLICES_PER_TURN : since === 0 || this.spentMs >= SHARE * budget.searchMs)
      return undefined;
    this.lastSlice = slices;
    const awake = this.accounts.filter(({ restsUntil }) => restsUntil <= slices);
    for (const account of awake.sort((one, other) => one.spent - other.spent)) {
      const result = await runStage(account.stage);
      if (!result) {
        account.restsUntil = slices + (budget.isCounted ? 0 : REST_SLICES);
        continue;
      }
      const factor = result.gain > 0 ? 0 : result.isRepeat ? FRUITLESS_FACTOR : 1;
      account.spent += factor * (budget.isCounted ? 1 : Math.max(LEAST_TURN_MS, result.cost));
      this.spentMs += factor * result.cost;
      // Without a clock, that is how a stage that only repeats itself gets less.
      if (budget.isCounted && factor > 1) account.restsUntil = slices + SLICES_PER_TURN * account.spent;
      return result;
    }
    return undefined;
  }
}
