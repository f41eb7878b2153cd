import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer } from '../../executor/reproducer.js';
import { programOf, sizeOf, withPrologue, type Seed } from '../../generate/slice.js';
import { callsOf, type Program } from '../../program/program.js';
import { crashOf } from '../../protocol/outcome.js';
import { runningTime } from '../../support/running-time.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { leastServed, sideResult } from './side-stage.js';
import type { SideStage, StageContext, StageResult } from './stage.js';

const SEEDS_PER_BATCH = 12;
const ENTRIES_PER_BATCH = 6;
const MOST_STALLS = 4;
const PATIENCE_MS = 500;

interface Batch {
  surface: SurfaceState;
  programs: Program[];
  isRepeat: boolean;
}

/** Accepted ones are fewer and do more, and the plainest of them can be judged best. */
const urgency = (seed: Seed) => (seed.accepted ? 1000 : 0) - sizeOf(programOf(seed));

const entryOf = (program: Program | undefined) => program && callsOf(program).at(-1)?.entry;

/** Gives each newly kept seed to the checks that examine a program by repeating it. */
export class ChecksStage implements SideStage {
  readonly name = 'checks';
  private readonly checked = new Map<EntryState, number>();
  private readonly undone: Batch[] = [];

  constructor(private readonly context: StageContext) {}

  priority(): number {
    return 2;
  }

  async run(executor: Executor): Promise<StageResult | undefined> {
    const batch = this.undone.shift() ?? this.nextBatch();
    if (!batch) return undefined;
    const began = runningTime();
    const { surface, programs, isRepeat } = batch;
    const { session, budget } = this.context;
    const timeoutMs = Math.min(session.options.timeoutMs, budget.isCounted ? Infinity : PATIENCE_MS);
    const outcome = await new ExecutorReproducer(executor, surface, timeoutMs).run(programs, 'fork');
    const { index } = outcome.run;
    const program = programs[index];
    const focus = entryOf(program);
    // Those of other entries are still to be checked.
    const rest = crashOf(outcome)
      ? programs.slice(index + 1).filter((other) => entryOf(other) !== focus)
      : [];
    if (rest.length > 0) this.undone.push({ ...batch, programs: rest });
    return {
      ...sideResult(this.context, outcome, { surface: surface.name, program, focus }, began),
      isRepeat,
    };
  }

  private nextBatch(): Batch | undefined {
    const { session, target } = this.context;
    const checks = session.executorConfig.checks.filter((check) => 'programsFor' in check);
    if (checks.length === 0) return undefined;
    const ready = leastServed(
      target,
      this.checked,
      ({ unchecked, stalls }) => unchecked.length > 0 && stalls < MOST_STALLS,
    );
    const surface = ready[0]?.surface;
    const chosen = ready.filter((one) => one.surface === surface).slice(0, ENTRIES_PER_BATCH);
    const seeds = chosen.flatMap(({ state, count }) => {
      this.checked.set(state, count + 1);
      state.unchecked.sort((one, other) => urgency(one) - urgency(other));
      return state.unchecked.splice(-Math.ceil(SEEDS_PER_BATCH / chosen.length)).reverse();
    });
    const programs = seeds
      .flatMap((seed) => checks.flatMap((check) => check.programsFor?.(seed) ?? []))
      .map((program) => withPrologue(surface?.cudaPrologue.steps, program));
    return surface && programs.length > 0
      ? { surface, programs, isRepeat: chosen.every(({ count }) => count > 1) }
      : undefined;
  }
}
