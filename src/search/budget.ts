// How much searching and triage a run may still do. Time is counted by executor, so that triage takes none from the search.
import type { Options } from '../config/options.js';
import type { Extent } from './slicer.js';
import type { EntryState } from './entry-state.js';

const LEAST_TRIAGE_MS = 15_000;
const REVIEW = { ms: 250, mostShare: 0.3 };
const SWEEP_PROGRAMS = 40;
/** Planning a slice and learning from it take milliseconds, so the shortest grows with each of an entry's slices. */
const SLICE_MS = { first: 12, growth: 2, least: 50, most: 1000 };
/** The search waits this long for a call, and leaves the full time limit to triage. */
const PATIENCE_MS = 250;
const SLOW_MS = 5000;
const UNLIMITED = 2 ** 30;

export class Budget {
  searchMs = 0;
  triageMs = 0;
  /** These two are part of `triageMs`. */
  hangMs = 0;
  reviewMs = 0;
  calls = 0;
  /** Calls that running slices may still make. */
  private promised = 0;
  /** Of all jobs together. */
  readonly timeMs: number;

  constructor(
    private readonly options: Pick<Options, 'timeMs' | 'calls' | 'corpusOnly'>,
    private readonly jobs: number,
    /** Further executors, whose search is not counted. They add to the time for triage. */
    private readonly helpers = 0,
  ) {
    this.timeMs = options.timeMs * jobs;
  }

  /** Under `--calls` nothing in the search depends on the clock, so that a run repeats. */
  get isCounted(): boolean {
    return this.options.calls !== undefined;
  }

  get searchFraction(): number {
    return Math.min(
      1,
      this.options.calls === undefined ? this.searchMs / this.timeMs : this.calls / this.options.calls,
    );
  }

  /** A replay of the corpus takes as long as it takes. */
  get maySearch(): boolean {
    if (this.options.corpusOnly) return true;
    return this.options.calls === undefined
      ? this.searchMs < this.timeMs
      : this.calls + this.promised < this.options.calls;
  }

  private get mostTriageMs(): number {
    const asLongAgain = this.isCounted ? Math.max(this.timeMs, this.searchMs) : this.timeMs;
    return Math.max(asLongAgain, LEAST_TRIAGE_MS * this.jobs) * (1 + this.helpers / this.jobs);
  }

  get triageFraction(): number {
    return Math.min(1, this.triageMs / this.mostTriageMs);
  }

  /** Time is kept for the trials that find the causes of so many findings. */
  mayTriage(unreviewed: number): boolean {
    const keptMs = Math.min(unreviewed * REVIEW.ms, REVIEW.mostShare * this.mostTriageMs);
    return this.triageMs + keptMs < this.mostTriageMs;
  }

  /** Reviews keep their share even where the last hang has overrun the time for triage. */
  get mayReview(): boolean {
    return this.triageFraction < 1 || this.reviewMs < REVIEW.mostShare * this.mostTriageMs;
  }

  /** Hangs may not use up what later crashes need. */
  get mayExamineHang(): boolean {
    return !this.maySearch || this.hangMs < Math.max(this.timeMs / 3, 1);
  }

  /** A slow call is only a note, so few are worth waiting for. */
  get mayWaitForSlow(): boolean {
    return this.isCounted || this.hangMs < SLOW_MS;
  }

  get searchSeconds(): number {
    return this.searchMs / this.jobs / 1000;
  }

  /** Short while the entry makes progress, so that each slice builds on the last, and long once it does not. */
  extentFor({ slices, slicesWithoutGain }: EntryState, entries: number): Extent {
    const growth = 2 ** Math.min(slicesWithoutGain, 10);
    const { calls, corpusOnly } = this.options;
    if (corpusOnly) return { count: 0, calls: UNLIMITED, yields: false };
    if (calls !== undefined) {
      const share =
        slices === 0
          ? Math.ceil(calls / entries / 2)
          : Math.max(SWEEP_PROGRAMS, Math.ceil(calls / entries / 12));
      const count = Math.min(share, slices === 0 ? SWEEP_PROGRAMS : 100 * growth);
      const allowed = Math.min(calls - this.calls - this.promised, 4 * count);
      this.promised += allowed;
      return { count, calls: allowed, yields: true };
    }
    const least = Math.min(SLICE_MS.least, SLICE_MS.first + SLICE_MS.growth * slices);
    const most = Math.max(least, Math.min(SLICE_MS.most, this.timeMs / entries / 8));
    const left = Math.max(1, (this.timeMs - this.searchMs) / this.jobs);
    return {
      count: slices === 0 ? SWEEP_PROGRAMS : UNLIMITED,
      calls: UNLIMITED,
      milliseconds: Math.min(Math.max(least, SLICE_MS.first * growth), most, left),
      yields: true,
    };
  }

  callLimitFor({ selection, stalls, accepted, paceMs }: EntryState): number {
    const { timeoutMs } = selection.settings;
    // One that has never finished in time may just be slow.
    const patienceMs = accepted === 0 ? PATIENCE_MS * 4 ** stalls : Math.max(PATIENCE_MS, 2 * paceMs);
    return this.isCounted ? timeoutMs : Math.min(timeoutMs, patienceMs);
  }

  spend(extent: Extent, calls: number): void {
    this.calls += calls;
    if (this.isCounted) this.promised -= extent.calls;
  }
}
