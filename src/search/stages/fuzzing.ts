import { outcomeOf } from '../../detect/crash/outcome-of.js';
import { interpret } from '../../executor/run.js';
import type { SliceExecutor, SliceTask } from '../../executor/slice-task.js';
import { withPrologue, programOf } from '../../mutate/slice.js';
import type { Program } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import type { Crash } from '../../protocol/crash.js';
import { crashOf, type CrashOutcome, type Outcome } from '../../protocol/outcome.js';
import { UsageError } from '../../support/usage-error.js';
import { BlockTimeline } from '../block-timeline.js';
import type { EntryState } from '../entry-state.js';
import { learnFrom, learnFromGain } from '../learn-from.js';
import { Scheduler, type Turn } from '../scheduler.js';
import type { SeedSource } from '../seeds/seed-source.js';
import { Slicer, type Extent } from '../slicer.js';
import { CardCrashes } from '../card-crashes.js';
import { canLeaveCard } from '../off-card.js';
import type { SurfaceState } from '../surface-state.js';
import type { WiringTests } from '../wiring.js';
import type { Stage, StageContext, StageResult } from './stage.js';

/** With `--cuda-sanitizer`, the slices between are for learning, which the tool would slow. */
const SANITIZED_EVERY = 3;
/** An entry that has not come to CUDA may yet do so with one of its handles. */
const ON_CARD_EVERY = 4;
/** So many slices in a row without a call mean that none can be made. */
const MOST_IDLE_SLICES = 500;
const MOST_BROKEN_SLICES = 20;
/** Under `--calls`, what a slice costs besides its calls, in calls. */
const COUNTED_COST = { slice: 30, stall: 5000 };

/** The program that a slice crashed in. A crash before the first one needs no call at all. */
function crashedProgram(last: Program, { run, diagnosis }: CrashOutcome, { tool }: SliceTask): Program {
  const phase = run.exit?.phase;
  if (phase === 'load' || (phase === 'setup' && run.counts.length === 0 && run.index === 0))
    return { steps: [] };
  return diagnosis.devicePlace ? { ...last, watch: { device: tool } } : last;
}

/** An accepted program of each entry that the child had worked on before. */
const precursors = ({ entries }: SurfaceState, history: string[]): Program[] =>
  history.flatMap((name) => entries.get(name)?.seeds.accepted.slice(0, 1).map(programOf) ?? []);

/** The main stage: runs one slice of the entry whose turn it is, and learns from it. */
export class FuzzingStage implements Stage {
  readonly name = 'fuzzing';
  readonly timeline = new BlockTimeline();
  slices = 0;
  private readonly scheduler: Scheduler;
  private readonly slicer: Slicer;
  /** An entry's first slice under the tool is the one after its first accepted call. */
  private readonly nextSanitized = new Map<EntryState, number>();
  private readonly cardCrashes = new CardCrashes();
  private brokenSlices = 0;
  private idleSlices = 0;

  constructor(
    private readonly context: StageContext,
    private readonly sources: SeedSource[],
    private readonly wiring: WiringTests,
    samples: Value[],
  ) {
    const { session, target, random, budget } = context;
    this.scheduler = new Scheduler(
      !budget.isCounted,
      ({ surface, state }) => !!session.executorConfig.cuda?.hasHelpers && canLeaveCard(surface, state),
    );
    this.slicer = new Slicer(session.executorConfig, target.binaries, samples, sources, random);
    for (const surface of target.surfaces) {
      this.scheduler.add(surface, [...surface.entries.values()]);
      surface.onDiscovery.push((state) => this.scheduler.add(surface, [state]));
    }
  }

  /** Some entry has yet to have its first slice. */
  get isSweeping(): boolean {
    return this.scheduler.isSweeping;
  }

  /** With `isHelper`, only an entry that can do without the GPU is run. */
  async run(executor: SliceExecutor, isHelper = false): Promise<StageResult | undefined> {
    const { budget, random, log, isNewCrash, beforeSlice } = this.context;
    const turn = isHelper ? this.scheduler.nextElsewhere() : this.nextTurn();
    if (!turn) return undefined;
    const { surface, state } = turn;
    beforeSlice?.(state);
    const { task, extent } = this.plan(turn, isHelper);
    const { raw, gain, isRemote } = await executor.runSlice(surface.spec, task);
    const outcome = outcomeOf(interpret(raw, task.names), surface.context);
    this.checkChild(outcome, state);

    if (gain) learnFromGain(state, gain);
    this.timeline.add(gain?.blocks ?? 0, budget.searchSeconds);
    const { slice } = task;
    const { isNews, last } = learnFrom({ surface, state, slice, outcome, random, sources: this.sources });
    this.wiring.noteSlice(surface, state);
    const crashed = crashOf(outcome);
    const crashes: Crash[] = crashed
      ? [
          {
            program: withPrologue(slice.prologue, crashedProgram(last.program, crashed, task)),
            outcome: crashed,
            surface: surface.name,
            focus: state.entry.name,
            slice,
            before: precursors(surface, raw.history ?? []),
            makers: surface.objects.makersOfIds([...task.names, ...(raw.history ?? [])]),
          },
        ]
      : [];

    const { counts, milliseconds } = outcome.run;
    const calls = counts.reduce((sum, count) => sum + count.calls, 0);
    const overhead = outcome.type === 'limit' ? COUNTED_COST.stall : COUNTED_COST.slice;
    const result = {
      cost: budget.isCounted ? calls + overhead : milliseconds,
      gain: Number(isNews) + (gain?.blocks ?? 0) + crashes.filter(isNewCrash).length,
      crashes,
    };
    this.idleSlices = calls > 0 ? 0 : this.idleSlices + 1;
    this.slices++;
    budget.spend(extent, calls);
    state.mix.charge(slice, {
      cost: result.cost,
      calls,
      blocks: gain?.blocks ?? 0,
      isNews: result.gain > 0,
      hasCrashed: !!crashed,
    });
    const diedOnCard = crashed && !task.isOffCard && this.context.session.executorConfig.cuda?.gpu;
    if (diedOnCard && !crashed.diagnosis.kind.startsWith('cuda-'))
      this.cardCrashes.note(state, crashed.diagnosis.cause);
    state.wasCutShort = !!diedOnCard && outcome.run.index < slice.fixed.length - 1;
    state.crashesInRow = crashed ? state.crashesInRow + 1 : 0;
    this.scheduler.charge(turn, isHelper ? 0 : result.cost, result.gain > 0, gain?.blocks);
    log.debug(
      {
        entry: state.entry.name,
        calls,
        ms: Math.round(milliseconds),
        died: crashed?.diagnosis.kind ?? false,
        phase: crashed?.exit.phase,
        news: isNews,
        series: slice.series,
        blocks: gain?.blocks,
        worker: isRemote,
        offCard: task.isOffCard,
      },
      'slice',
    );
    return result;
  }

  private nextTurn(): Turn | undefined {
    if (this.context.session.options.corpusOnly) return this.scheduler.nextWithPrograms();
    return this.idleSlices < MOST_IDLE_SLICES ? this.scheduler.next() : undefined;
  }

  private plan({ surface, state, isForYield }: Turn, isHelper: boolean): { task: SliceTask; extent: Extent } {
    const { session, budget } = this.context;
    const isDue = state.slices >= (this.nextSanitized.get(state) ?? 0);
    const tool = isDue && state.isFuzzed && state.accepted > 0 ? session.options.cudaSanitizer : undefined;
    if (tool) this.nextSanitized.set(state, state.slices + SANITIZED_EVERY);
    const planned = budget.extentFor(state, this.scheduler.size);
    // Starting the tool takes about a second.
    const extent = tool && planned.milliseconds ? { ...planned, milliseconds: 1000, yields: false } : planned;
    const { cuda } = session.executorConfig;
    const mayLeave = cuda?.gpu?.cupti !== undefined && !cuda.hasHelpers && state.slices % ON_CARD_EVERY !== 0;
    const isOffCard = isHelper || (mayLeave && !tool && canLeaveCard(surface, state));
    const { slice, names } = this.slicer.cut(
      surface,
      state,
      extent,
      tool ? 'thorough' : isForYield ? 'yield' : 'any',
      isOffCard ? 'off' : this.cardCrashes.wantsPlain(state) ? 'plain' : undefined,
    );
    const othersMs = names
      .map((name) => surface.entries.get(name))
      .map((other) => (other && other.stalls === 0 ? budget.callLimitFor(other) : 0));
    const callMs = Math.max(budget.callLimitFor(state), ...othersMs);
    // A likely crash would cost the warm child, with all that it has compiled. On a GPU another child costs more.
    const sparesChild = state.mix.isLikelyToCrash(slice.series) && (!cuda?.gpu || isOffCard);
    const reuse = !state.needsFreshChild && !sparesChild;
    return {
      task: { surface: surface.name, slice, names, callMs, reuse, tool, ...(isOffCard && { isOffCard }) },
      extent,
    };
  }

  /** A target can break the child, as by replacing built-ins. That costs a slice, unless nothing else happens. */
  private checkChild(outcome: Outcome, { entry }: EntryState): void {
    this.brokenSlices = outcome.type === 'error' ? this.brokenSlices + 1 : 0;
    if (outcome.type !== 'error') return;
    const { during, message } = outcome;
    this.context.log.warn({ entry: entry.name, error: message }, 'a child failed');
    if (during === 'setup') throw new UsageError(`The config file's setup threw: ${message}`);
    if (during !== 'work') throw new UsageError(`The target did not load again: ${message}`);
    if (this.brokenSlices > MOST_BROKEN_SLICES)
      throw new Error(`A child failed while it ran ${entry.name}: ${message}`);
  }
}
