import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer } from '../../executor/reproducer.js';
import { programOf } from '../../mutate/slice.js';
import type { Program } from '../../program/program.js';
import { joinPrograms } from '../../program/walk.js';
import type { EntryState } from '../entry-state.js';
import { TUNING } from '../tuning.js';
import { leastServed, sideResult } from './side-stage.js';
import type { Stage, StageContext, StageResult } from './stage.js';

const SEEDS_PER_ENDING = 12;
const ENDINGS = ['exit', 'return'] as const;

const isReady = ({ seeds, stalls, writesOutOfBounds }: EntryState) =>
  seeds.accepted.length > 0 && stalls === 0 && !writesOutOfBounds;

/** Ends a real process while the results of accepted calls are alive. */
export class TeardownStage implements Stage {
  readonly name = 'teardown';
  readonly prior = TUNING.teardown;
  /** For each entry, how many endings it has been through. */
  private readonly ended = new Map<EntryState, number>();

  constructor(private readonly context: StageContext) {}

  async run(executor: Executor): Promise<StageResult | undefined> {
    const { session, target, random } = this.context;
    const ready = leastServed(target, this.ended, isReady);
    const [first] = ready;
    // Once each entry has had each ending, more are seldom worth a process.
    if (!first || (first.count >= ENDINGS.length && !random.chance(1 / first.count))) return undefined;
    const { surface, count } = first;
    const chosen = ready
      .filter((one) => one.surface === surface && one.count === count)
      .slice(0, SEEDS_PER_ENDING);
    const parts = chosen.map(({ state }) => {
      this.ended.set(state, count + 1);
      const { accepted } = state.seeds;
      return programOf(count < ENDINGS.length ? accepted[0]! : random.pick(accepted));
    });
    const program: Program = { ...joinPrograms(parts), ending: ENDINGS[count % ENDINGS.length] };
    const reproducer = new ExecutorReproducer(executor, surface, session.options.timeoutMs);
    const outcome = await reproducer.run([program], 'script');
    return {
      ...sideResult(this.context, outcome, { surface: surface.name, program }),
      isRepeat: count >= ENDINGS.length,
    };
  }
}
