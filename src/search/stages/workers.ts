import { basename } from 'node:path';
import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer } from '../../executor/reproducer.js';
import { programOf } from '../../mutate/slice.js';
import type { Program, Workers } from '../../program/program.js';
import { unwaited } from '../../program/shrink.js';
import { joinPrograms } from '../../program/walk.js';
import { plainNote } from '../../protocol/note-draft.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { TUNING } from '../tuning.js';
import { correctSeeds } from './condition-stage.js';
import { leastServed, sideResult } from './side-stage.js';
import type { Stage, StageContext, StageResult } from './stage.js';
import { refusingWorkers } from './worker-refusal.js';

const ENTRIES_PER_SCRIPT = 12;
/** The likeliest to fail come first. Without `main` the addon is unloaded when its last worker ends. */
const PLANS: Workers[] = [
  { count: 1, rounds: 1, end: 'pending' },
  { count: 1, rounds: 1, end: 'idle', main: true },
  { count: 1, rounds: 2, end: 'return' },
  { count: 3, rounds: 1, end: 'idle' },
  { count: 1, rounds: 2, end: 'busy', main: true },
];
const WHILE_LOADING: Workers = { count: 2, rounds: 2, end: 'loading' };
/** Each thread would make a context of its own on the card. */
const ON_A_GPU: Workers[] = [{ count: 1, rounds: 1, end: 'idle' }];

/** Runs correct programs in worker threads, which end or are terminated. */
export class WorkersStage implements Stage {
  readonly name = 'workers';
  readonly prior = TUNING.condition;
  /** For each entry, how many plans it has been through. */
  private readonly counts = new Map<EntryState, number>();
  private readonly loaded = new Set<SurfaceState>();
  private readonly plans: Workers[];
  private isMeantForWorkers: Promise<boolean> | undefined;

  constructor(private readonly context: StageContext) {
    this.plans = context.session.executorConfig.cuda?.gpu ? ON_A_GPU : PLANS;
  }

  async run(executor: Executor): Promise<StageResult | undefined> {
    const next = this.next();
    if (!next) return undefined;
    const { surface, steps, workers, isRepeat } = next;
    if (!(await (this.isMeantForWorkers ??= this.tryWorkers(executor, surface)))) return undefined;
    const program: Program = { steps, tolerant: true, ending: 'worker', workers };
    const reproducer = new ExecutorReproducer(executor, surface, this.context.session.options.timeoutMs);
    const outcome = await reproducer.run([program], 'script');
    return { ...sideResult(this.context, outcome, { surface: surface.name, program }), isRepeat };
  }

  private async tryWorkers(executor: Executor, { spec }: SurfaceState): Promise<boolean> {
    const { target, note } = this.context;
    const refusing = await refusingWorkers(executor, spec, target.binaries);
    for (const binary of refusing)
      note(
        plainNote(
          'workers',
          `${basename(binary)} does not load in a worker once the main thread has it, so no calls were made in workers.`,
        ),
      );
    return refusing.length === 0;
  }

  private next() {
    const { plans, context } = this;
    const { target, random } = context;
    const isReady = ({ accepted, stalls, writesOutOfBounds }: EntryState) =>
      accepted > 0 && stalls === 0 && !writesOutOfBounds;
    const ready = leastServed(target, this.counts, isReady)
      .map((one) => ({ ...one, seeds: correctSeeds(one.state, one.surface) }))
      .filter(({ seeds }) => seeds.length > 0);
    const [first] = ready;
    if (!first) return undefined;
    const { surface, count } = first;
    const isRepeat = count >= plans.length;
    if (isRepeat && plans === PLANS && !this.loaded.has(surface)) {
      this.loaded.add(surface);
      return { surface, steps: [], workers: WHILE_LOADING, isRepeat: false };
    }
    // Once each entry has had each plan, more are seldom worth a process.
    if (isRepeat && !random.chance(1 / count)) return undefined;
    const workers = plans[count % plans.length]!;
    const chosen = ready
      .filter((one) => one.surface === surface && one.count === count)
      .slice(0, ENTRIES_PER_SCRIPT);
    const parts = chosen.map(({ state, seeds }) => {
      this.counts.set(state, count + 1);
      const seed = isRepeat ? random.pick(seeds) : seeds[0]!;
      return programOf(workers.end === 'pending' ? { ...seed, call: unwaited(seed.call) } : seed);
    });
    // What is awaited lets earlier work finish, so it goes first.
    const waits = ({ steps }: Program) => Number(steps.some((step) => step.op === 'call' && step.wait));
    return {
      surface,
      steps: joinPrograms(parts.sort((one, other) => waits(other) - waits(one))).steps,
      workers,
      isRepeat,
    };
  }
}
