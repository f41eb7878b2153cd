// Shares the search among its stages, each of which is a source of jobs.
import type { Log } from '../support/log.js';
import { Shares } from './shares.js';
import type { Stage, StageResult } from './stages/stage.js';
import { TUNING } from './tuning.js';

export class Scheduler {
  private readonly shares = new Shares<Stage>(({ prior }) => prior);

  constructor(
    stages: Stage[],
    private readonly log: Pick<Log, 'debug'>,
  ) {
    for (const stage of stages) this.add(stage);
  }

  add(stage: Stage): void {
    this.shares.add(stage);
  }

  /**
   * Has `run` do one job of the stage that is furthest behind and has one. It gives false for a stage that must wait,
   * which then keeps its claim. Undefined when none has anything to do.
   */
  async run(
    run: (stage: Stage) => Promise<StageResult | undefined> | false,
  ): Promise<StageResult | undefined> {
    for (const stage of this.shares.ranked()) {
      const job = run(stage);
      if (!job) continue;
      const end = this.shares.begin(stage, TUNING.sliceMs);
      const result = await job;
      // Asking costs time too, so one that had nothing to do is not asked again at once.
      if (!result) end(TUNING.startMs);
      else {
        const { cost, gain, isRepeat } = result;
        end(cost * (isRepeat && gain === 0 ? TUNING.fruitless : 1), stage.seeksBlocks && gain);
        if (!stage.seeksBlocks) this.log.debug({ stage: stage.name, ms: Math.round(cost), gain }, 'stage');
        return result;
      }
    }
    return undefined;
  }
}
