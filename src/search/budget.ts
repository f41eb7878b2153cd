// How much searching and triage a run may still do.
import type { Options } from '../config/options.js';
import type { Outcome } from '../protocol/outcome.js';
import { runningTime } from '../support/running-time.js';
import type { Extent } from './slicer.js';
import type { EntryState } from './entry-state.js';
import { TUNING } from './tuning.js';

/** A timed run lasts this much longer than `--time`. */
const OVERRUN = { share: 0.25, leastMs: 10_000 };
/** Of the overrun. The first is for the last report, and the second is triage's even after a slow start. */
const KEPT = { closing: 0.1, triage: 0.4 };
/** A run without a deadline gives triage as long as it has searched, and each executor at least this. */
const LEAST_TRIAGE_MS = 15_000;
/** About so many limits of a call go to the proof of a hang. */
const HANG_TIMEOUTS = 4;
const UNLIMITED = 2 ** 30;

export class Budget {
  /** These are counted by executor. */
  searchMs = 0;
  triageMs = 0;
  /** Part of `triageMs`. */
  hangMs = 0;
  calls = 0;
  /** Calls that running jobs may still make. */
  private promised = 0;
  private searchBegan = Infinity;
  private freeMs = 0;
  private readonly free = { jobs: 0, since: 0 };

  constructor(
    private readonly options: Pick<Options, 'timeMs' | 'timeoutMs' | 'calls' | 'corpusOnly' | 'since'>,
    private readonly jobs: number,
    /** Further executors, whose search is not counted. */
    private readonly helpers = 0,
    private readonly began = runningTime(),
  ) {}

  /** Under `--calls` nothing in the search depends on the clock, so that a run repeats. */
  get isCounted(): boolean {
    return this.options.calls !== undefined;
  }

  /** A replay of the corpus takes as long as it takes. */
  get hasDeadline(): boolean {
    return !this.isCounted && !this.options.corpusOnly;
  }

  /** The search of all jobs together. */
  get timeMs(): number {
    const { calls, timeMs } = this.options;
    return calls === undefined ? timeMs * this.jobs : calls * TUNING.callMs;
  }

  /** `freeMs` have gone to what takes nothing from the budget. */
  beginSearch(freeMs: number): void {
    this.searchBegan = runningTime() - freeMs;
    this.freeMs = freeMs;
  }

  /** The clock stands still while such a job runs. */
  async forFree<Result>(job: () => Promise<Result>): Promise<Result> {
    if (this.free.jobs++ === 0) this.free.since = runningTime();
    try {
      return await job();
    } finally {
      if (--this.free.jobs === 0) this.freeMs += runningTime() - this.free.since;
    }
  }

  private get searchLeftMs(): number {
    const now = this.free.jobs > 0 ? this.free.since : runningTime();
    return this.searchBegan + this.freeMs + this.options.timeMs - now;
  }

  private get overrunMs(): number {
    return Math.max(OVERRUN.share * this.options.timeMs, OVERRUN.leastMs);
  }

  /** How long triage may go on after the search. */
  private get tailMs(): number {
    const startMs = this.searchBegan - this.began;
    return Math.max((1 - KEPT.closing) * this.overrunMs - startMs, KEPT.triage * this.overrunMs);
  }

  /** Until every child is stopped. */
  get leftMs(): number {
    return this.hasDeadline && this.searchBegan < Infinity ? this.searchLeftMs + this.tailMs : Infinity;
  }

  get searchFraction(): number {
    const { calls, timeMs } = this.options;
    return Math.max(
      0,
      Math.min(1, calls === undefined ? 1 - this.searchLeftMs / timeMs : this.calls / calls),
    );
  }

  get maySearch(): boolean {
    if (this.options.corpusOnly) return true;
    return this.isCounted ? this.callsLeft > 0 : this.searchLeftMs > 0;
  }

  /** A corpus goes before all but a change. One that is too large for the run must leave time for new programs. */
  get mayReplay(): boolean {
    return this.options.since === undefined && this.searchFraction < TUNING.replayShare;
  }

  /** For the quick first pass over a corpus. */
  get armingMs(): number {
    if (!this.mayReplay) return 0;
    return this.hasDeadline ? TUNING.replayShare * this.options.timeMs : UNLIMITED;
  }

  get searchSeconds(): number {
    return this.searchMs / this.jobs / 1000;
  }

  private get callsLeft(): number {
    return (this.options.calls ?? UNLIMITED) - this.calls - this.promised;
  }

  /** What triage gets in all, or under a deadline after the search, by executor. */
  private get mostTriageMs(): number {
    const { timeMs } = this.options;
    const each = this.hasDeadline
      ? this.tailMs
      : Math.max(timeMs, this.searchMs / this.jobs, LEAST_TRIAGE_MS);
    return each * (this.jobs + this.helpers);
  }

  private get triageLeftMs(): number {
    if (!this.hasDeadline) return this.mostTriageMs - this.triageMs;
    const besideSearch = Math.max(0, this.searchLeftMs) * (TUNING.triageShare * this.jobs + this.helpers);
    return besideSearch + Math.min(this.tailMs, this.leftMs) * (this.jobs + this.helpers);
  }

  get triageFraction(): number {
    return Math.max(0, Math.min(1, 1 - this.triageLeftMs / this.mostTriageMs));
  }

  /** Triage may run a little ahead, so that the first finding is not kept waiting. */
  get isTriageBehind(): boolean {
    const { triageShare, crashMs } = TUNING;
    const ratio = Math.max(triageShare / (1 - triageShare), this.helpers * (1 - triageShare));
    return !this.hasDeadline || this.triageMs < ratio * this.searchMs + crashMs;
  }

  /** The time for each of so many crashes. Some is kept for the trials that find the causes of so many findings. */
  triageMsFor(crashes: number, unreviewed: number): number {
    const keptMs = Math.min(unreviewed * TUNING.reviewMs, this.mostTriageMs / 2);
    return (this.triageLeftMs - keptMs) / Math.max(1, crashes);
  }

  /**
   * The last moments before a deadline are for the one trial that every finding needs.
   * Without one, reviews keep their share even where the last hang has overrun the time for triage.
   */
  get mayReview(): boolean {
    return this.triageLeftMs > (this.hasDeadline ? TUNING.crashMs : -TUNING.triageShare * this.mostTriageMs);
  }

  /** The proof of a hang is never cut short, so it begins only while it fits, or else as the search ends. */
  get hasTimeForHang(): boolean {
    return this.leftMs > Math.min(HANG_TIMEOUTS * this.options.timeoutMs, (1 - KEPT.closing) * this.tailMs);
  }

  /** A slow call is only a note, so few are worth waiting for. */
  get mayWaitForSlow(): boolean {
    const { crashMs, hopeless } = TUNING;
    return !this.hasDeadline || this.hangMs < Math.max(crashMs, hopeless * this.searchMs);
  }

  /** Hangs may not use up what later crashes need. */
  get isHangBehind(): boolean {
    return !this.hasDeadline || this.hangMs <= (TUNING.triageShare * this.searchMs) / 2;
  }

  /** What a job has cost. Under `--calls` that follows from what it did, and the start of so many processes. */
  costOf({ type, run }: Outcome, countedMs: number, starts = 1): number {
    if (!this.isCounted) return run.milliseconds;
    return countedMs + starts * TUNING.startMs + (type === 'limit' ? this.options.timeoutMs : 0);
  }

  /** Under `--calls`, what a step of the loop costs. */
  get stepMs(): number | undefined {
    const { calls } = this.options;
    const { callMs, variedCalls, laneMs } = TUNING;
    return calls === undefined ? undefined : Math.min(laneMs, (callMs * variedCalls) / calls);
  }

  /** For a job that repeats programs or makes them large. One alone could outlast the share of its whole stage. */
  get batchMs(): number | undefined {
    return this.hasDeadline ? Math.max(TUNING.jobMs, this.timeMs / 128) : undefined;
  }

  /** No job runs far past the end of the search. */
  get jobMs(): number {
    return this.hasDeadline ? Math.max(1, Math.min(TUNING.jobMs, this.searchLeftMs)) : TUNING.jobMs;
  }

  /** Short while the entry makes progress, so that each slice builds on the last, and longer once it does not. */
  extentFor({ slices, slicesWithoutGain }: EntryState, entries: number): Extent {
    const { sliceMs, callMs, firstPrograms } = TUNING;
    if (this.options.corpusOnly) return { count: 0, calls: UNLIMITED, yields: false };
    const shareMs = this.timeMs / entries;
    // On the clock, a slice that is shorter than its own start would be wasted.
    const firstMs = Math.min(sliceMs, Math.max(shareMs / 2, this.isCounted ? 0 : TUNING.startMs));
    const laterMs = Math.max(sliceMs, Math.min(sliceMs * 2 ** slicesWithoutGain, shareMs / 8));
    const milliseconds = Math.min(this.jobMs, slices === 0 ? firstMs : laterMs);
    const most = slices === 0 ? firstPrograms : UNLIMITED;
    if (!this.isCounted) return { count: most, calls: UNLIMITED, milliseconds, yields: true };
    const count = Math.min(most, Math.ceil(milliseconds / callMs));
    return { count, calls: this.promise(4 * count), yields: true };
  }

  /** Sets aside so many calls, as far as there are any, until they are spent. */
  promise(calls: number): number {
    if (!this.isCounted) return UNLIMITED;
    const allowed = Math.max(0, Math.min(this.callsLeft, Math.ceil(calls)));
    this.promised += allowed;
    return allowed;
  }

  spend(promised: number, calls: number): void {
    this.calls += calls;
    if (this.isCounted) this.promised -= promised;
  }

  /** The limit of a call in a side stage. Under `--calls` it is the full one, so that a run repeats. */
  limitWithin(patienceMs: number): number {
    return Math.min(this.options.timeoutMs, this.isCounted ? Infinity : patienceMs);
  }

  callLimitFor({ selection, stalls, accepted, paceMs }: EntryState): number {
    const { timeoutMs } = selection.settings;
    const { patienceMs } = TUNING;
    // One that has never finished in time may just be slow.
    const limitMs = accepted === 0 ? patienceMs * 4 ** stalls : Math.max(patienceMs, 2 * paceMs);
    return this.isCounted ? timeoutMs : Math.min(timeoutMs, limitMs);
  }
}
