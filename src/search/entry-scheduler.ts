// Which entries go next. Each gets a first, short slice before any gets a second.
import type { EntryState } from './entry-state.js';
import { lacksReceiver, Priors, type Candidate } from './priors.js';
import { Shares } from './shares.js';
import type { SurfaceState } from './surface-state.js';
import { TUNING } from './tuning.js';

export class EntryScheduler {
  private readonly candidates: Candidate[] = [];
  private readonly unswept: Candidate[] = [];
  private readonly priors: Priors;
  private readonly slices: Shares<Candidate>;
  /** Each death of its own halves a lane's time. */
  readonly lanes: Shares<Candidate>;
  private readonly known = new Map<SurfaceState, number>();
  private readonly hurriedAt = new Map<Candidate, number>();
  private readonly asked = new Set<EntryState>();
  private readonly running = new Set<EntryState>();
  private readonly elsewhere = new Set<Candidate>();
  /** With `--since`, what the entries that reach the change have had beyond the others. */
  private changeLead = 0;
  private untilSurvey = 0;

  constructor(private readonly isServedElsewhere: (candidate: Candidate) => boolean = () => false) {
    const priors = (this.priors = new Priors(isServedElsewhere));
    this.slices = new Shares((candidate) => priors.of(candidate));
    this.lanes = new Shares((one) => priors.of(one) * Math.max(TUNING.hopeless, 2 ** -one.state.loopDeaths));
  }

  /** Makers come before members, so that these have receivers by then. */
  add(surface: SurfaceState, entries: EntryState[]): void {
    const added = entries.flatMap((state) => (state.selection.role === 'never' ? [] : { surface, state }));
    this.candidates.push(...added);
    // A helper's prior is by the counts, and so are those of all that the first survey sees.
    if (added.length > 1 || this.candidates.length === added.length) this.priors.survey(this.candidates);
    for (const candidate of added) for (const shares of [this.slices, this.lanes]) shares.add(candidate);
    const isMember = ({ state }: Candidate) => Number(state.entry.owner !== undefined);
    this.unswept.push(...added.filter((one) => one.state.isFuzzed));
    if (added.some((one) => !isMember(one)))
      this.unswept.sort((one, other) => isMember(one) - isMember(other));
  }

  get isSweeping(): boolean {
    return this.unswept.length > 0;
  }

  get size(): number {
    return this.priors.size;
  }

  /** For a slice. Until each entry has had one, more may be found that reach the change, so those get only half. */
  next(): Candidate | undefined {
    const { priors, slices } = this;
    if (this.untilSurvey-- <= 0) {
      priors.survey(this.candidates);
      this.untilSurvey = this.candidates.length >> 5;
    }
    const near =
      this.isSweeping && this.changeLead < 0 ? slices.next(({ state }) => state.reachesChange) : undefined;
    return near ?? this.firstUnswept() ?? slices.next((candidate) => priors.isOfUse(candidate));
  }

  /** For an executor beside the GPU: of the entries that are left to it, the one that has had fewest slices. */
  nextElsewhere(): Candidate | undefined {
    const [candidate] = this.candidates
      .filter((one) => !this.elsewhere.has(one) && this.isServedElsewhere(one))
      .sort((one, other) => one.state.slices - other.state.slices);
    if (candidate) this.elsewhere.add(candidate);
    return candidate;
  }

  /** For a replay of the corpus: an entry that has yet to be asked for its programs, or has some left. They run in order. */
  nextWithPrograms(): Candidate | undefined {
    const hasSome = ({ state }: Candidate) =>
      !this.running.has(state) && (state.queued.length > 0 || (state.isFuzzed && !this.asked.has(state)));
    const candidate = this.unswept.shift() ?? this.candidates.find(hasSome);
    if (candidate) this.asked.add(candidate.state);
    return candidate;
  }

  /** Its first try goes on, after those of the others. */
  sweepAgain(candidate: Candidate): void {
    if (!this.unswept.includes(candidate)) this.unswept.push(candidate);
  }

  /** Gives what is to be called with the slice's cost and gain. */
  beginSlice(candidate: Candidate, expectedCost: number): (cost: number, gain: number) => void {
    const { surface, state } = candidate;
    const end = this.slices.begin(candidate, expectedCost);
    this.running.add(state);
    return (spent, gain) => {
      this.running.delete(state);
      const cost = this.elsewhere.delete(candidate) ? 0 : spent;
      state.slices++;
      state.spent += cost;
      state.slicesWithoutGain = gain > 0 ? 0 : state.slicesWithoutGain + 1;
      this.changeLead = Math.max(-TUNING.jobMs, this.changeLead + (state.reachesChange ? cost : -cost));
      end(cost, gain);
      if (!this.isSweeping) this.freeStuckEntries(surface);
    };
  }

  /**
   * A new kind of object may be just what a stuck entry needs. One that it has not helped is hurried ever more rarely.
   * Whatever is learned of CUDA's calls may lengthen the chain of any entry that makes them.
   */
  private freeStuckEntries(surface: SurfaceState): void {
    const own = this.candidates.filter((one) => one.surface === surface);
    const known = own.reduce(
      (sum, { state: { cuda } }) => sum + cuda.flows.length + Number(cuda.hasWorked),
      surface.objects.typeCount + surface.objects.readiedCount,
    );
    if (known === this.known.get(surface)) return;
    this.known.set(surface, known);
    for (const candidate of own) {
      const { state } = candidate;
      const isStuck = state.accepted === 0 && state.slices >= 2 * (this.hurriedAt.get(candidate) ?? 0);
      // Helpers that were hurried so often would never let the others have a turn.
      const mayLengthen = state.isFuzzed && state.cuda.hasReached;
      if (!(isStuck || mayLengthen) || lacksReceiver(candidate)) continue;
      this.hurriedAt.set(candidate, state.slices);
      this.slices.hurry(candidate);
      state.slicesWithoutGain = Math.min(state.slicesWithoutGain, 1);
    }
  }

  /** The likeliest to reach the change. For a member that has no receiver yet, its class goes in its place. */
  private firstUnswept(): Candidate | undefined {
    const { unswept } = this;
    const likely = unswept.filter(({ state }) => state.changeRank < Infinity);
    for (const candidate of likely.sort((one, other) => one.state.changeRank - other.state.changeRank)) {
      const { surface, state } = candidate;
      const ready = lacksReceiver(candidate) ? surface.entries.get(state.entry.owner!) : state;
      const at = unswept.findIndex((one) => one.state === ready);
      if (at >= 0) return unswept.splice(at, 1)[0];
    }
    // Others may yet give a receiver to a member that has none.
    return unswept.splice(
      Math.max(
        0,
        unswept.findIndex((one) => !lacksReceiver(one)),
      ),
      1,
    )[0];
  }
}
