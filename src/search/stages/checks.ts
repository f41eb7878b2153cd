import { ExecutorClosed, type Executor } from '../../executor/executor.js';
import { ExecutorReproducer } from '../../executor/reproducer.js';
import { programOf, sizeOf, withPrologue, type Seed } from '../../mutate/slice.js';
import { callsOf, GUARDED, focusOf, type Program } from '../../program/program.js';
import { neededFor } from '../../program/walk.js';
import { crashOf } from '../../protocol/outcome.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { allEntries } from '../target-state.js';
import { TUNING } from '../tuning.js';
import { Backlog, type Batch } from './checks-backlog.js';
import { MOST_STALLS, Pairs } from './checks-pairs.js';
import { leastServed, sideResult } from './side-stage.js';
import type { Stage, StageContext, StageResult } from './stage.js';

const SEEDS_PER_BATCH = 12;
const ENTRIES_PER_BATCH = 6;
const PAIRS_PER_BATCH = 4;
const MOST_ALIKE = 2;
/** Each failure costs a child, so an entry that fails in known ways has only so many of its programs run after one. */
const MOST_KNOWN_FAILURES = 6;
const PATIENCE_MS = 500;

/** Those that ran new code come first. Accepted ones are fewer and do more, and the plainest can be judged best. */
const urgency = (seed: Seed) =>
  (seed.newCode ? 2000 : 0) + (seed.accepted ? 1000 : 0) - sizeOf(programOf(seed));

/** The earlier calls that give it nothing may fail, or return what looks like a handle and so excuse a leak. */
function withAndWithoutIdle(seed: Seed): Seed[] {
  const steps = neededFor(programOf(seed).steps).slice(0, -1);
  return steps.length < seed.steps.length ? [{ ...seed, steps }, seed] : [seed];
}

function unlessClosed(error: unknown): undefined {
  if (!(error instanceof ExecutorClosed)) throw error;
}

/** Gives each newly kept seed to the checks that examine a program by repeating it. */
export class ChecksStage implements Stage {
  readonly name = 'checks';
  readonly prior = TUNING.checks;
  private readonly checked = new Map<EntryState, number>();
  private readonly backlog = new Backlog();
  private readonly knownFailures = new Map<string | undefined, number>();
  private readonly timesChecked = new Map<string, number>();
  private readonly lookedPast = new Set<string>();
  private readonly pairs = new Pairs();

  constructor(private readonly context: StageContext) {}

  private get checks() {
    return this.context.session.executorConfig.checks.filter((check) => 'programsFor' in check);
  }

  async run(executor: Executor): Promise<StageResult | undefined> {
    const first = this.backlog.isFirstTurnDue ? this.firstBatch() : undefined;
    const owed = first ? undefined : this.owedBatch();
    const batch = first ?? owed ?? this.nextBatch();
    if (!batch) return undefined;
    const result = await this.runBatch(executor, batch);
    // What follows up a few faults must not take all turns from the seeds that wait. By count those are very few.
    if (this.context.budget.isCounted) return owed ? { ...result, cost: 0 } : result;
    this.backlog.charge(result.cost, !!first);
    return result;
  }

  /** Programs of entries that have had no check yet. */
  private firstBatch(): Batch | undefined {
    return this.backlog.takeUntried() ?? (this.readyEntries()[0]?.count === 0 ? this.nextBatch() : undefined);
  }

  private readyEntries() {
    const isReady = ({ unchecked, stalls }: EntryState) => unchecked.length > 0 && stalls < MOST_STALLS;
    return leastServed(this.context.target, this.checked, isReady);
  }

  /** After the search: one batch of those that follow up a sign of a fault. */
  async finish(executor: Executor): Promise<StageResult | undefined> {
    const batch = this.owedBatch() ?? (this.context.budget.hasDeadline ? undefined : this.lastBatch());
    return batch && this.runBatch(executor, batch);
  }

  /** Without a deadline, the waiting programs that were first to reach some code are checked too. */
  private lastBatch(): Batch | undefined {
    for (const state of allEntries(this.context.target))
      state.unchecked = state.unchecked.filter(({ newCode }) => newCode);
    return this.nextBatch();
  }

  private owedBatch(): Batch | undefined {
    if (this.checks.length === 0) return undefined;
    for (const surface of this.context.target.surfaces)
      for (const { suspects } of surface.entries.values()) {
        const programs = suspects.length > 0 ? this.programsFor(surface, suspects.splice(0)) : [];
        if (programs.length > 0)
          return { surface, programs, isRepeat: false, isOfSuspects: true, isOwed: true };
      }
    return this.backlog.owed.shift();
  }

  private programsFor(surface: SurfaceState, seeds: Seed[]): Program[] {
    return seeds
      .flatMap((seed): Program[] => [
        // The search guards only a share of its programs, and damage to the heap would spoil the trials.
        { ...programOf(seed), watch: GUARDED },
        ...this.checks.flatMap((check) => check.programsFor?.(seed) ?? []),
      ])
      .filter((program) => surface.mayRun(program))
      .map((program) => withPrologue(surface.cudaPrologue.steps, program));
  }

  private async runBatch(executor: Executor, batch: Batch): Promise<StageResult> {
    const { surface, programs, isRepeat } = batch;
    const { budget } = this.context;
    const timeoutMs = budget.limitWithin(PATIENCE_MS);
    const reproducer = new ExecutorReproducer(executor, surface, timeoutMs);
    const outcome = await reproducer.runFor(programs, budget.batchMs);
    this.backlog.noteRun(programs.slice(0, outcome.run.index + 1));
    const left = outcome.type === 'ok' ? programs.slice(outcome.run.index + 1) : [];
    if (left.length > 0)
      (batch.isOwed ? this.backlog.owed : this.backlog.unfinished).push({ ...batch, programs: left });
    this.pairs.noteKeepers(surface, outcome.run.messages);
    for (const message of batch.isOfSuspects ? [] : outcome.run.messages) {
      const suspect = message.type === 'suspect' ? programs[message.index] : undefined;
      if (suspect) surface.entries.get(focusOf(suspect) ?? '')?.suspect(suspect);
    }
    const program = programs[outcome.run.index];
    const focus = focusOf(program);
    const facts = crashOf(outcome)?.exit.record?.facts ?? {};
    const check = this.checks.find(({ name }) => name === facts.detector);

    const sharper = (program && check?.sharper?.(program, facts)) ?? [];
    // The deadline may end this run, and must not take the first crash with it.
    const sharpened =
      sharper.length > 0 ? await reproducer.run(sharper, 'fork').catch(unlessClosed) : undefined;
    const sharp = sharpened && crashOf(sharpened);
    // Each seed has several programs, and the first of them is the plain one.
    const before = programs.slice(0, outcome.run.index).filter(({ watch }) => !watch?.check);
    const origin = {
      surface: surface.name,
      program: sharp ? sharper[sharp.run.index] : program,
      focus,
      before,
    };
    const result = sideResult(this.context, sharp ?? outcome, origin);
    if (crashOf(outcome)) {
      const failures = (this.knownFailures.get(focus) ?? 0) + Number(result.gain === 0);
      this.knownFailures.set(focus, failures);
      const goesOn = outcome.type === 'crash' && failures <= MOST_KNOWN_FAILURES;
      const rest = programs.slice(outcome.run.index + 1);
      const others = rest.filter((other) => focusOf(other) !== focus);
      const own = goesOn ? rest.filter((other) => focusOf(other) === focus) : [];
      const verdict = JSON.stringify([focus, crashOf(outcome)?.diagnosis.site, facts.threw]);
      const further = program && !this.lookedPast.has(verdict) && check?.further?.(program, facts);
      if (further) this.lookedPast.add(verdict);
      if (further) others.push(further);
      if (others.length + own.length > 0)
        this.backlog.owed.push({ ...batch, programs: [...others, ...own], isOwed: true });
    }
    return { ...result, cost: result.cost + (sharp ? budget.costOf(outcome, 0) : 0), isRepeat };
  }

  /** Whether it is one more way to make the same calls, of which one keeps things. Each such costs a search of memory. */
  private isAlike(seed: Seed): boolean {
    const entries = callsOf(programOf(seed)).map(({ entry }) => entry);
    const key = JSON.stringify([entries, seed.refusal]);
    const count = (this.timesChecked.get(key) ?? 0) + 1;
    this.timesChecked.set(key, count);
    return this.pairs.hasKeeper(entries) && !seed.newCode && count > MOST_ALIKE;
  }

  private nextBatch(): Batch | undefined {
    if (this.checks.length === 0) return undefined;
    const ready = this.readyEntries();
    if (ready[0]?.count !== 0 && this.backlog.unfinished.length > 0) return this.backlog.unfinished.shift();
    const surface = ready[0]?.surface ?? this.pairs.readySurface;
    const chosen = ready.filter((one) => one.surface === surface).slice(0, ENTRIES_PER_BATCH);
    const seeds = chosen.flatMap(({ state, count }) => {
      this.checked.set(state, count + 1);
      if (count === 0) this.backlog.noteFirstPlanned(state.entry.name);
      this.pairs.noteIfDependent(surface!, state);
      state.unchecked.sort((one, other) => urgency(one) - urgency(other));
      return state.unchecked
        .splice(-Math.ceil(SEEDS_PER_BATCH / chosen.length))
        .reverse()
        .flatMap(withAndWithoutIdle)
        .filter((seed) => !this.isAlike(seed));
    });
    if (!surface) return undefined;
    // Each gets a child of its own. Where an earlier program has kept things, a pair may release those in place of its own.
    const pairs = this.pairs.take(surface, PAIRS_PER_BATCH).map((pair) => this.programsFor(surface, [pair]));
    for (const programs of pairs)
      if (programs.length > 0) this.backlog.owed.push({ surface, programs, isRepeat: false, isOwed: true });
    const programs = this.programsFor(surface, seeds);
    const isRepeat = chosen.every(({ count }) => count > 1) && !seeds.some(({ newCode }) => newCode);
    return programs.length > 0
      ? { surface, programs, isRepeat }
      : (this.backlog.owed.shift() ?? this.nextBatch());
  }
}
