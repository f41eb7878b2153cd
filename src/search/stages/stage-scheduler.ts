// Shares the search between fuzzing and the side stages.
import type { Executor } from '../../executor/executor.js';
import type { Log } from '../../support/log.js';
import type { Budget } from '../budget.js';
import { ConditionScheduler } from './condition-scheduler.js';
import type { SideStage, Stage, StageResult } from './stage.js';

/** The share that the side stages get together: by time, or else by count. */
const SIDE_SHARE = 0.15;
/** A repeat that shows nothing counts for so many times its cost. */
const FRUITLESS_FACTOR = 3;
const SLICES_PER_SIDE_TURN = 3;

export class StageScheduler {
  private sideMs = 0;
  private turns = 0;
  private readonly conditions: ConditionScheduler;
  /** How many slices had run when the side stages last had a turn. */
  private lastSlice = 0;

  constructor(
    private readonly fuzzing: Stage & { slices: number; isSweeping: boolean },
    private readonly side: SideStage[],
    private readonly budget: Pick<Budget, 'isCounted' | 'maySearch' | 'searchMs'>,
    private readonly log: Pick<Log, 'debug'>,
    conditions: Stage[] = [],
  ) {
    this.conditions = new ConditionScheduler(conditions, budget);
  }

  /** Runs one stage once. Undefined when none has anything to do. `main` stands in for the fuzzing stage. */
  async run(executor: Executor, main: Pick<Stage, 'run'> = this.fuzzing): Promise<StageResult | undefined> {
    const runLogged = async (stage: Stage) => {
      const result = await stage.run(executor);
      if (result)
        this.log.debug({ stage: stage.name, ms: Math.round(result.cost), gain: result.gain }, 'stage');
      return result;
    };
    for (const stage of this.dueSideStages()) {
      const result = await runLogged(stage);
      if (!result) continue;
      this.sideMs += result.cost * (result.isRepeat && result.gain === 0 ? FRUITLESS_FACTOR : 1);
      return result;
    }
    const conditioned =
      !this.fuzzing.isSweeping && (await this.conditions.run(this.fuzzing.slices, runLogged));
    if (conditioned) return conditioned;
    // Another executor may have taken the last calls meanwhile, and an entry's turn would be spent on none.
    return this.budget.maySearch ? main.run(executor) : undefined;
  }

  private dueSideStages(): SideStage[] {
    const { budget, fuzzing } = this;
    const since = fuzzing.slices - this.lastSlice;
    const isDue = budget.isCounted
      ? since >= SLICES_PER_SIDE_TURN
      : since > 0 && this.sideMs < SIDE_SHARE * budget.searchMs;
    if (!isDue || fuzzing.isSweeping) return [];
    this.lastSlice = fuzzing.slices;
    const turn = this.turns++;
    return this.side
      .filter((stage) => stage.priority(turn) > 0)
      .sort((one, other) => other.priority(turn) - one.priority(turn));
  }
}
