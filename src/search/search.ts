// Runs slices, and learns from them.
import type { Coverage, Gain } from '../coverage/coverage.js';
import { Random } from '../generate/random.js';
import { programOf, type Slice } from '../generate/slice.js';
import type { Program, Watch } from '../program/program.js';
import type { Value } from '../program/value.js';
import type { Lane } from '../executor/executor.js';
import { interpret, type Remains } from '../executor/run.js';
import type { Venue } from '../executor/executor-config.js';
import type { Log } from '../support/log.js';
import { UsageError } from '../support/usage-error.js';
import { failureOf } from '../crash/outcome-of.js';
import type { Suspect } from '../triage/verdict.js';
import { absorb, absorbGain } from './learn-from.js';
import type { Arena } from './surface-state.js';
import type { Budget } from './budget.js';
import type { Field } from './target-state.js';
import { Scheduler } from './scheduler.js';
import type { Session } from '../executor/session.js';
import { Slicer } from './slicer.js';
import type { Subject } from './entry-state.js';

export interface SliceTask {
  surface: Arena['surface'];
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
  venue: Venue,
) => Promise<{ remains: Remains; gain?: Gain; isRemote?: boolean }>;

export interface SearchHooks {
  /** True if it is a death of a new sort. */
  onSuspect(arena: Arena, suspect: Suspect, focus: string | undefined): boolean;
  onSlice?(arena: Arena, subject: Subject): void;
}

/** With `--cuda-sanitizer`, the slices between are for learning, which the tool would slow. */
const SANITIZED_EVERY = 3;
/** So many slices in a row without a call mean that none can be made. */
const MOST_IDLE_SLICES = 500;

const MOST_BROKEN_SLICES = 20;

export function performerOn(lane: Lane, coverage: Coverage | undefined): Performer {
  return async ({ slice, names, callMs, reuse, tool }, venue) => {
    const job = { type: 'slice' as const, slice, names };
    const remains =
      (tool && (await lane.performSanitized(venue, job, callMs, tool))) ??
      (await lane.perform(venue, job, callMs, reuse));
    return { remains, gain: coverage?.absorb(lane.index) };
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
  private readonly recent = new Map<Performer, Subject[]>();

  constructor(
    session: Session,
    field: Field,
    samples: Value[],
    private readonly budget: Budget,
    private readonly log: Log,
    private readonly hooks: SearchHooks,
  ) {
    this.tool = session.options.cudaSanitizer;
    this.random = new Random(session.options.seed);
    this.slicer = new Slicer(session.setting, field.binaries, samples, this.random);
    for (const arena of field.arenas) {
      this.scheduler.add(arena, [...arena.subjects.values()]);
      arena.onDiscovery.push((subject) => this.scheduler.add(arena, [subject]));
    }
  }

  /** False when there is nothing to call. */
  async slice(perform: Performer): Promise<boolean> {
    const { budget, scheduler, random } = this;
    const turn = this.idleSlices < MOST_IDLE_SLICES ? scheduler.next() : undefined;
    if (!turn) return false;
    const { arena, subject } = turn;
    const isRipe = subject.isFuzzed && subject.accepted > 0;
    const tool = isRipe && subject.slices % SANITIZED_EVERY === SANITIZED_EVERY - 1 ? this.tool : undefined;
    const planned = budget.extentFor(subject, scheduler.size);
    // Starting the tool takes about a second.
    const extent = tool && planned.milliseconds ? { ...planned, milliseconds: 1000, yields: false } : planned;
    const { slice, names } = this.slicer.cut(arena, subject, extent);
    const othersMs = names
      .map((name) => arena.subjects.get(name))
      .map((other) => (other && other.stalls === 0 ? budget.callLimitFor(other) : 0));
    const { remains, gain, isRemote } = await perform(
      {
        surface: arena.surface,
        slice,
        names,
        callMs: Math.max(budget.callLimitFor(subject), ...othersMs),
        reuse: !subject.needsFreshChild,
        tool,
      },
      arena.grounds.venue,
    );
    this.recent.set(perform, [...(this.recent.get(perform) ?? []).slice(-64), subject]);
    const run = interpret(remains, names);
    const error = run.messages.find((message) => message.type === 'error');
    // A target can break the invoker, as by replacing built-ins. That costs a slice, unless nothing else happens.
    this.brokenSlices = error ? this.brokenSlices + 1 : 0;
    if (error) this.log.warn({ entry: subject.entry.name, error: error.message }, 'a child failed');
    if (error?.during === 'work' && this.brokenSlices > MOST_BROKEN_SLICES)
      throw new Error(`A child failed while it ran ${subject.entry.name}: ${error.message}`);
    if (error && error.during !== 'work')
      throw new UsageError(
        `${error.during === 'setup' ? "The config file's setup threw" : 'The target did not load again'}: ${error.message}`,
      );

    if (gain) absorbGain(subject, gain);
    this.countBlocks(gain?.blocks ?? 0);
    const hadAccepted = subject.accepted > 0;
    const { isNews, last } = absorb({ arena, subject, slice, run, random });
    const failure = failureOf(run, arena.grounds);
    if (failure?.death.limit) subject.stalls++;
    else if (!hadAccepted && subject.accepted > 0) subject.paceMs = run.milliseconds;
    if (failure?.death.record?.access === 'write' && failure.death.phase === 'call')
      Object.assign(arena.subjects.get(run.entry ?? '') ?? {}, { scribbles: true });
    const isStart =
      run.death?.phase === 'load' ||
      (run.death?.phase === 'setup' && run.counts.length === 0 && run.index === 0);
    const suspect = failure && {
      program: isStart
        ? { steps: [] }
        : failure.devicePlace
          ? { ...last.program, watch: { device: tool } }
          : last.program,
      failure,
      history: { slice, names },
      before: this.precursors(perform, remains.earlier ?? 0),
    };
    const isNewDeath = suspect !== undefined && this.hooks.onSuspect(arena, suspect, subject.entry.name);

    const calls = run.counts.reduce((sum, count) => sum + count.calls, 0);
    this.idleSlices = calls > 0 ? 0 : this.idleSlices + 1;
    this.slices++;
    budget.settle(extent, calls);
    scheduler.charge(
      turn,
      budget.isCounted ? calls + (failure?.death.limit ? 5000 : 30) : run.milliseconds,
      isNews || isNewDeath || (gain?.blocks ?? 0) > 0,
    );
    this.log.debug(
      {
        entry: subject.entry.name,
        calls,
        ms: Math.round(run.milliseconds),
        died: failure?.diagnosis.kind ?? false,
        phase: failure?.death.phase,
        news: isNews,
        worker: isRemote,
      },
      'slice',
    );
    this.hooks.onSlice?.(arena, subject);
    return true;
  }

  /** An accepted program of each entry that the child had worked on before. */
  private precursors(perform: Performer, earlier: number): Program[] {
    const subjects = earlier === 0 ? [] : (this.recent.get(perform) ?? []).slice(-earlier - 1, -1);
    return [...new Set(subjects)].flatMap(({ seeds }) => seeds.accepted.slice(0, 1).map(programOf));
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
