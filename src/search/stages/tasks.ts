// What slices and loops have in common: running a task, and making a crash of its end.
import { outcomeOf } from '../../detect/crash/outcome-of.js';
import { interpret } from '../../executor/run.js';
import { focusesOf, type Task, type TaskResult, type TaskRunner } from '../../executor/task.js';
import { programOf, withPrologue } from '../../mutate/slice.js';
import type { Program } from '../../program/program.js';
import type { Crash } from '../../protocol/crash.js';
import { crashOf, type CrashOutcome, type Outcome } from '../../protocol/outcome.js';
import { UsageError } from '../../support/usage-error.js';
import { BlockTimeline } from '../block-timeline.js';
import { learnFromGain } from '../learn-from.js';
import type { SurfaceState } from '../surface-state.js';
import type { StageContext } from './stage.js';

/** So many tasks in a row without a call mean that none can be made. */
const MOST_IDLE = 500;
const MOST_BROKEN = 20;
const MOST_PRECURSORS = 24;

export interface Done extends TaskResult {
  outcome: Outcome;
  calls: number;
  blocks: number;
}

/** The program that a task crashed in. A crash before the first one needs no call at all. */
function crashedProgram(last: Program, { run, diagnosis }: CrashOutcome, { tool }: Task): Program {
  const phase = run.exit?.phase;
  if (phase === 'load' || (phase === 'setup' && run.counts.length === 0 && run.index === 0))
    return { steps: [] };
  return diagnosis.devicePlace ? { ...last, watch: { device: tool } } : last;
}

export function crashIn(
  surface: SurfaceState,
  task: Task,
  { outcome, raw }: Done,
  last: Program,
): Crash | undefined {
  const crashed = crashOf(outcome);
  if (!crashed) return undefined;
  const { job } = task;
  const { prologue } = job.type === 'slice' ? job.slice : job.loop;
  const earlier = raw.history ?? [];
  return {
    program: withPrologue(prologue, crashedProgram(last, crashed, task)),
    outcome: crashed,
    surface: surface.name,
    before: earlier
      .slice(-MOST_PRECURSORS)
      .flatMap((name) => surface.entries.get(name)?.seeds.accepted.slice(0, 1).map(programOf) ?? []),
    makers: surface.objects.makersOfIds([...job.names, ...earlier]),
  };
}

export class Tasks {
  readonly timeline = new BlockTimeline();
  private broken = 0;
  private idle = 0;

  constructor(private readonly context: StageContext) {}

  get canCall(): boolean {
    return this.idle < MOST_IDLE;
  }

  /** Counts its calls and blocks. What its messages say is for the caller to learn. */
  async run(runner: TaskRunner, surface: SurfaceState, task: Task): Promise<Done> {
    const { budget } = this.context;
    const { job } = task;
    const result = await runner.runTask(surface.spec, task);
    const outcome = outcomeOf(interpret(result.raw, job.names), surface.context);
    this.checkChild(outcome, focusesOf(job).join(', '));
    let [calls, blocks] = [0, 0];
    for (const count of outcome.run.counts) {
      const state = surface.entries.get(count.name);
      if (state)
        Object.assign(state, { calls: state.calls + count.calls, accepted: state.accepted + count.accepted });
      calls += count.calls;
    }
    for (const [name, gain] of result.gains) {
      const state = surface.entries.get(name);
      if (state) learnFromGain(state, gain);
      blocks += gain.blocks;
    }
    this.timeline.add(blocks, budget.searchSeconds);
    this.idle = calls > 0 ? 0 : this.idle + 1;
    budget.spend((job.type === 'slice' ? job.slice : job.loop).calls, calls);
    return { ...result, outcome, calls, blocks };
  }

  /** A target can break the child, as by replacing built-ins. That costs a task, unless nothing else happens. */
  private checkChild(outcome: Outcome, entry: string): void {
    this.broken = outcome.type === 'error' ? this.broken + 1 : 0;
    if (outcome.type !== 'error') return;
    const { during, message } = outcome;
    this.context.log.warn({ entry, error: message }, 'a child failed');
    if (during === 'setup') throw new UsageError(`The config file's setup threw: ${message}`);
    if (during !== 'work') throw new UsageError(`The target did not load again: ${message}`);
    if (this.broken > MOST_BROKEN) throw new Error(`A child failed while it ran ${entry}: ${message}`);
  }
}
