// Runs slices, and learns from them.
import type { Coverage, Gain } from '../coverage/coverage.js';
import { Random } from '../generate/random.js';
import { programOf, type Slice } from '../generate/slice.js';
import type { Program, Watch } from '../program/program.js';
import type { Value } from '../program/value.js';
import type { Executor } from '../executor/executor.js';
import { interpret, type RawResult } from '../executor/run.js';
import type { LaunchSpec } from '../executor/executor-config.js';
import type { Log } from '../support/log.js';
import { UsageError } from '../support/usage-error.js';
import { outcomeOf } from '../crash/outcome-of.js';
import type { Crash } from '../triage/verdict.js';
import { learnFrom, learnFromGain } from './learn-from.js';
import type { SurfaceState } from './surface-state.js';
import type { Budget } from './budget.js';
import type { TargetState } from './target-state.js';
import { Scheduler } from './scheduler.js';
import type { Session } from '../executor/session.js';
import { Slicer } from './slicer.js';
import type { EntryState } from './entry-state.js';

export interface SliceTask {
  surface: SurfaceState['surface'];
  slice: Slice;
  names: string[];
  callMs: number;
  /** It may run in a child that has run other slices. */
  reuse: boolean;
  /** It runs under this tool of compute-sanitizer. */
  tool?: Watch['device'];
}

/** Runs a slice, here or on a worker. */
export type Performer = (
  task: SliceTask,
  spec: LaunchSpec,
) => Promise<{ raw: RawResult; gain?: Gain; isRemote?: boolean }>;

export interface SearchHooks {
  /** True if it is a crash of a new sort. */
  onCrash(surface: SurfaceState, crash: Crash, focus: string | undefined): boolean;
  onSlice?(surface: SurfaceState, state: EntryState): void;
}

/** With `--cuda-sanitizer`, the slices between are for learning, which the tool would slow. */
const SANITIZED_EVERY = 3;
/** So many slices in a row without a call mean that none can be made. */
const MOST_IDLE_SLICES = 500;

const MOST_BROKEN_SLICES = 20;

export function performerOn(executor: Executor, coverage: Coverage | undefined): Performer {
  return async ({ slice, names, callMs, reuse, tool }, spec) => {
    const job = { type: 'slice' as const, slice, names };
    const raw =
      (tool && (await executor.performSanitized(spec, job, callMs, tool))) ??
      (await executor.perform(spec, job, callMs, reuse));
    return { raw, gain: coverage?.takeGain(executor.index) };
  };
}

export class Search {
  readonly scheduler = new Scheduler();
  readonly timeline: { seconds: number; blocks: number }[] = [];
  blocks = 0;
  slices = 0;
  readonly random: Random;
  private readonly slicer: Slicer;
  private readonly tool: Watch['device'];
  private brokenSlices = 0;
  private idleSlices = 0;
  private readonly recent = new Map<Performer, EntryState[]>();

  constructor(
    session: Session,
    targetState: TargetState,
    samples: Value[],
    private readonly budget: Budget,
    private readonly log: Log,
    private readonly hooks: SearchHooks,
  ) {
    this.tool = session.options.cudaSanitizer;
    this.random = new Random(session.options.seed);
    this.slicer = new Slicer(session.executorConfig, targetState.binaries, samples, this.random);
    for (const surface of targetState.surfaces) {
      this.scheduler.add(surface, [...surface.entries.values()]);
      surface.onDiscovery.push((state) => this.scheduler.add(surface, [state]));
    }
  }

  /** False when there is nothing to call. */
  async slice(perform: Performer): Promise<boolean> {
    const { budget, scheduler, random } = this;
    const turn = this.idleSlices < MOST_IDLE_SLICES ? scheduler.next() : undefined;
    if (!turn) return false;
    const { surface, state } = turn;
    const isRipe = state.isFuzzed && state.accepted > 0;
    const tool = isRipe && state.slices % SANITIZED_EVERY === SANITIZED_EVERY - 1 ? this.tool : undefined;
    const planned = budget.extentFor(state, scheduler.size);
    // Starting the tool takes about a second.
    const extent = tool && planned.milliseconds ? { ...planned, milliseconds: 1000, yields: false } : planned;
    const { slice, names } = this.slicer.cut(surface, state, extent);
    const othersMs = names
      .map((name) => surface.entries.get(name))
      .map((other) => (other && other.stalls === 0 ? budget.callLimitFor(other) : 0));
    const { raw, gain, isRemote } = await perform(
      {
        surface: surface.surface,
        slice,
        names,
        callMs: Math.max(budget.callLimitFor(state), ...othersMs),
        reuse: !state.needsFreshChild,
        tool,
      },
      surface.context.spec,
    );
    this.recent.set(perform, [...(this.recent.get(perform) ?? []).slice(-64), state]);
    const run = interpret(raw, names);
    const error = run.messages.find((message) => message.type === 'error');
    // A target can break the child, as by replacing built-ins. That costs a slice, unless nothing else happens.
    this.brokenSlices = error ? this.brokenSlices + 1 : 0;
    if (error) this.log.warn({ entry: state.entry.name, error: error.message }, 'a child failed');
    if (error?.during === 'work' && this.brokenSlices > MOST_BROKEN_SLICES)
      throw new Error(`A child failed while it ran ${state.entry.name}: ${error.message}`);
    if (error && error.during !== 'work')
      throw new UsageError(
        `${error.during === 'setup' ? "The config file's setup threw" : 'The target did not load again'}: ${error.message}`,
      );

    if (gain) learnFromGain(state, gain);
    this.countBlocks(gain?.blocks ?? 0);
    const hadAccepted = state.accepted > 0;
    const { isNews, last } = learnFrom({ surface, state, slice, run, random });
    const outcome = outcomeOf(run, surface.context);
    if (outcome?.exit.limit) state.stalls++;
    else if (!hadAccepted && state.accepted > 0) state.paceMs = run.milliseconds;
    if (outcome?.exit.record?.access === 'write' && outcome.exit.phase === 'call')
      Object.assign(surface.entries.get(run.entry ?? '') ?? {}, { scribbles: true });
    const isStart =
      run.exit?.phase === 'load' ||
      (run.exit?.phase === 'setup' && run.counts.length === 0 && run.index === 0);
    const crash = outcome && {
      program: isStart
        ? { steps: [] }
        : outcome.devicePlace
          ? { ...last.program, watch: { device: tool } }
          : last.program,
      outcome,
      history: { slice, names },
      before: this.precursors(perform, raw.earlier ?? 0),
    };
    const isNewCrash = crash !== undefined && this.hooks.onCrash(surface, crash, state.entry.name);

    const calls = run.counts.reduce((sum, count) => sum + count.calls, 0);
    this.idleSlices = calls > 0 ? 0 : this.idleSlices + 1;
    this.slices++;
    budget.finish(extent, calls);
    scheduler.charge(
      turn,
      budget.isCounted ? calls + (outcome?.exit.limit ? 5000 : 30) : run.milliseconds,
      isNews || isNewCrash || (gain?.blocks ?? 0) > 0,
    );
    this.log.debug(
      {
        entry: state.entry.name,
        calls,
        ms: Math.round(run.milliseconds),
        died: outcome?.diagnosis.kind ?? false,
        phase: outcome?.exit.phase,
        news: isNews,
        worker: isRemote,
      },
      'slice',
    );
    this.hooks.onSlice?.(surface, state);
    return true;
  }

  /** An accepted program of each entry that the child had worked on before. */
  private precursors(perform: Performer, earlier: number): Program[] {
    const entries = earlier === 0 ? [] : (this.recent.get(perform) ?? []).slice(-earlier - 1, -1);
    return [...new Set(entries)].flatMap(({ seeds }) => seeds.accepted.slice(0, 1).map(programOf));
  }

  private countBlocks(blocks: number): void {
    if (blocks === 0) return;
    const { timeline } = this;
    const seconds = Math.round(this.budget.searchSeconds * 100) / 100;
    // Points grow rarer with time, which keeps them few however long the run.
    if (timeline.length > 1 && seconds < timeline.at(-2)!.seconds * 1.05 + 0.02) timeline.pop();
    timeline.push({ seconds, blocks: (this.blocks += blocks) });
  }
}
