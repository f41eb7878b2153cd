import type { Executor } from '../../executor/executor.js';
import type { Session } from '../../executor/session.js';
import type { Random } from '../../mutate/random.js';
import type { Crash } from '../../protocol/crash.js';
import type { NoteDraft } from '../../protocol/note-draft.js';
import type { Log } from '../../support/log.js';
import type { Budget } from '../budget.js';
import type { EntryState } from '../entry-state.js';
import type { TargetState } from '../target-state.js';

export interface StageResult {
  /** In milliseconds of the budget's clock. */
  cost: number;
  /** The new things that it showed, in blocks. */
  gain: number;
  crashes: Crash[];
  /** Its entries have all been through the stage before. */
  isRepeat?: boolean;
}

/** One way to spend the search's budget. Each run of it is a short job for one executor. */
export interface Stage {
  readonly name: string;
  readonly prior: number;
  /** Those that do share their time by what they gain. The others show what no block stands for. */
  readonly seeksBlocks?: true;
  /** Undefined when it has nothing to do now. */
  run(executor: Executor): Promise<StageResult | undefined>;
}

/** What each stage is made from. */
export interface StageContext {
  session: Session;
  target: TargetState;
  budget: Budget;
  /** All stages share it, so the order of their draws is part of what a seed means. */
  random: Random;
  log: Log;
  /** Whether no crash of this sort has been seen yet. */
  isNewCrash: (crash: Crash) => boolean;
  note: (draft: NoteDraft) => void;
  beforeSlice?: (state: EntryState) => void;
}
