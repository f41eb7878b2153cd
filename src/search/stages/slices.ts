import type { Task, TaskRunner } from '../../executor/task.js';
import { programsOf } from '../../mutate/programs.js';
import type { Program } from '../../program/program.js';
import { allCalls, neededFor } from '../../program/walk.js';
import { crashOf } from '../../protocol/outcome.js';
import type { Earnings } from '../earnings.js';
import type { EntryScheduler } from '../entry-scheduler.js';
import type { EntryState } from '../entry-state.js';
import { learnFromSlice } from '../learn-from-slice.js';
import { canLeaveCard } from '../off-card.js';
import type { Candidate } from '../priors.js';
import type { Slicer } from '../slicer.js';
import type { SurfaceState } from '../surface-state.js';
import type { Teaching } from '../learn-from.js';
import { TUNING } from '../tuning.js';
import type { WiringTests } from '../wiring.js';
import type { Stage, StageContext, StageResult } from './stage.js';
import { crashIn, type Tasks } from './tasks.js';

/** With `--cuda-sanitizer`, the slices between are for learning, which the tool would slow. */
const SANITIZED_EVERY = 3;
/** An entry that has not come to CUDA may yet do so with one of its handles. */
const ON_CARD_EVERY = 4;
const SLICES_AFTER_CRASH = 3;
/** A call may need another that gives it nothing, such as a global `init`. So many crashes in a row suggest that. */
const BLOCKING_CRASHES = 3;

/** One of the entries to be fuzzed has yet to get a call past CUDA, and may need what another makes. */
const needsCudaHelp = ({ entries }: SurfaceState) =>
  [...entries.values()].some(({ isFuzzed, cuda }) => isFuzzed && !cuda.hasWorked);

/** Whether the entry's call in a program cannot do without the one that is `running`. */
function isNeeded(running: string | undefined, { entry }: EntryState, { steps }: Program): boolean {
  const end = steps.findLastIndex((step) => step.op === 'call' && step.entry === entry.name) + 1;
  return allCalls(neededFor(steps.slice(0, end))).some((call) => call.entry === running);
}

/** What the stages of slices and of the loop share. */
export interface Engine extends Teaching {
  earnings: Earnings;
  entries: EntryScheduler;
  slicer: Slicer;
  tasks: Tasks;
  wiring: WiringTests;
}

/** Runs new programs of the entry whose turn it is: other types and sequences, and what strategies propose. */
export class SliceStage implements Stage {
  readonly name = 'slices';
  readonly prior = TUNING.slices;
  readonly seeksBlocks = true;
  /** An entry's first slice under the tool is the one after its first accepted call. */
  private readonly nextSanitized = new Map<EntryState, number>();

  constructor(
    private readonly context: StageContext,
    private readonly engine: Engine,
  ) {}

  /** With `isHelper`, only an entry that can do without the GPU is run. */
  async run(runner: TaskRunner, isHelper = false): Promise<StageResult | undefined> {
    const { budget, log, isNewCrash, beforeSlice, session } = this.context;
    const { entries, tasks, slicer, wiring } = this.engine;
    const candidate = isHelper ? entries.nextElsewhere() : this.next();
    if (!candidate) return undefined;
    const { surface, state } = candidate;
    beforeSlice?.(state);
    const task = this.plan(candidate, isHelper);
    const { slice } = task.job;
    const end = entries.beginSlice(candidate, slice.milliseconds ?? TUNING.sliceMs);
    const hadAccepted = state.accepted > 0;
    const unreplayed = state.stored.unreplayed.size;
    const done = await tasks.run(runner, surface, task);
    const { outcome, calls, blocks } = done;

    const programAt = programsOf(slice);
    const isNews = learnFromSlice(this.engine, candidate, slice, outcome, programAt);
    if (outcome.type !== 'limit' && !hadAccepted && state.accepted > 0)
      state.paceMs = outcome.run.milliseconds;
    if (state.stored.unreplayed.size < unreplayed && state.hasOwnersQueued && budget.mayReplay)
      entries.sweepAgain(candidate);
    wiring.noteSlice(surface, state);
    const last = programAt(outcome.run.index).program;
    const crash = crashIn(surface, task, done, last);
    const crashes = crash ? [{ ...crash, focus: state.entry.name, slice }] : [];
    const newCrashes = crashes.filter(isNewCrash).length;
    const cost = budget.costOf(outcome, calls * TUNING.callMs);
    const gain = blocks + TUNING.newsBlocks * Number(isNews) + TUNING.crashBlocks * newCrashes;
    this.engine.earnings.noteJob(outcome.run, cost, newCrashes > 0, programAt, slice.fixed);

    const crashed = crashOf(outcome);
    const isOnCard = !task.isOffCard && !!session.executorConfig.cuda?.gpu;
    if (crashed && isOnCard && !crashed.diagnosis.kind.startsWith('cuda-'))
      slicer.cardCrashes.note(state, crashed.diagnosis.cause);
    state.crashesInRow = crashed ? state.crashesInRow + 1 : 0;
    state.isBlocked =
      !!crashed && (isNeeded(crashed.run.entry, state, last) || state.crashesInRow >= BLOCKING_CRASHES);
    state.slicesSinceCrash = crashed ? 0 : state.slicesSinceCrash + 1;
    const wasCutShort = crashed && isOnCard && outcome.run.index < slice.fixed.length - 1;
    const isLearning = gain > 0 || state.slicesWithoutGain < SLICES_AFTER_CRASH;
    // A slice leaves a GPU idle for half of its time, which is dear once it has nothing more to teach.
    // The sanitizer watches only slices, so with it none is in vain.
    const isDear = isOnCard && !session.options.cudaSanitizer;
    const isIdle = isDear && state.cuda.hasWorked && !crashed && !isLearning;
    // The proposed programs behind a crash on the card are what teaches an entry most.
    end(wasCutShort && isLearning ? TUNING.startMs : cost * (isIdle ? TUNING.fruitless ** 2 : 1), gain);
    log.debug(
      {
        entry: state.entry.name,
        calls,
        ms: Math.round(outcome.run.milliseconds),
        died: crashed?.diagnosis.kind ?? false,
        diedIn: crashed?.run.entry,
        phase: crashed?.exit.phase,
        news: isNews,
        blocks,
        worker: done.isRemote,
        offCard: task.isOffCard,
      },
      'slice',
    );
    const isSpare = isDear && !state.isFuzzed && !needsCudaHelp(surface);
    const isRepeat = state.accepted > 0 && state.slicesWithoutGain > TUNING.drySlices;
    if (!isIdle && !isSpare) return { cost, gain, crashes, isRepeat };
    return { cost: TUNING.fruitless * cost, gain: 0, crashes, isRepeat: true };
  }

  private next(): Candidate | undefined {
    const { entries, tasks } = this.engine;
    if (this.context.session.options.corpusOnly) return entries.nextWithPrograms();
    return tasks.canCall ? entries.next() : undefined;
  }

  private plan(candidate: Candidate, isHelper: boolean): Task & { job: { type: 'slice' } } {
    const { surface, state } = candidate;
    const { session, budget } = this.context;
    const { entries, slicer } = this.engine;
    const isDue = state.slices >= (this.nextSanitized.get(state) ?? 0);
    const tool = isDue && state.isFuzzed && state.accepted > 0 ? session.options.cudaSanitizer : undefined;
    if (tool) this.nextSanitized.set(state, state.slices + SANITIZED_EVERY);
    const planned = budget.extentFor(state, entries.size);
    // Starting the tool takes about a second.
    const extent = tool && planned.milliseconds ? { ...planned, milliseconds: 1000, yields: false } : planned;
    const { cuda } = session.executorConfig;
    const mayLeave = cuda?.gpu?.cupti !== undefined && !cuda.hasHelpers && state.slices % ON_CARD_EVERY !== 0;
    const isOffCard = isHelper || (mayLeave && !tool && canLeaveCard(surface, state));
    const isDear = state.spent > TUNING.callMs * state.calls + TUNING.sliceMs * state.slices;
    const isHurried = budget.hasDeadline && (isDear || budget.timeMs / entries.size < 4 * TUNING.jobMs);
    const { slice, names } = slicer.cut(candidate, extent, {
      isThorough: !!tool,
      isOffCard,
      isHurried,
      mayReplay: budget.mayReplay,
    });
    const othersMs = names
      .map((name) => surface.entries.get(name))
      .map((other) => (other && other.stalls === 0 ? budget.callLimitFor(other) : 0));
    const callMs = Math.max(budget.callLimitFor(state), ...othersMs);
    // A likely crash would cost the warm child, with all that it has compiled. On a GPU another child costs more.
    const sparesChild = state.slicesSinceCrash < SLICES_AFTER_CRASH && (!cuda?.gpu || isOffCard);
    const reuse = !state.needsFreshChild && !sparesChild;
    const job = { type: 'slice' as const, slice, names };
    return { surface: surface.name, job, callMs, reuse, tool, ...(isOffCard && { isOffCard }) };
  }
}
