// Gives time to the entries that still make progress. Each gets a first, short turn before any gets a second.
import { isPrivate } from '../target/entry-names.js';
import { RecentYield } from './recent-yield.js';
import type { SurfaceState } from './surface-state.js';
import type { EntryState } from './entry-state.js';

export interface Turn {
  surface: SurfaceState;
  state: EntryState;
  /** What it has had so far, over its weight at the time. The least goes next. */
  pass: number;
  running: number;
  /** How many turns it has had out of order. */
  followUps: number;
  /** It was last chosen for its yield alone. */
  isForYield: boolean;
  lately: RecentYield;
}

/** A helper that has shown nothing new for so many slices has given what it has. */
const HELPER_PATIENCE = 4;
/** Entries that a shard or `--only` leaves out get up to this share of the time, since any may prepare a state. */
const LEFT_OUT_SHARE = 0.2;
const MOST_FOLLOW_UPS = 3;
const MOST_FOLLOW_UPS_ON_CARD = 6;
const FEW_PROGRAMS = 20;
/** This share of the time goes to whichever entry has lately gained most blocks for it. */
const YIELD_SHARE = 0.35;
/** With `--since`, the share of the entries that reach the change. Until each has had a turn, more may be found. */
const CHANGE_SHARE = { sweeping: 0.5, later: 0.92 };
/** On the card such an entry is only tried with CUDA's handles now and then. */
const SERVED_ELSEWHERE_WEIGHT = 0.1;
/** With so many times as many native entries as public ones, the public ones get so many times their time. */
const WHOLE_LIBRARY = { entries: 3, publicTime: 3 };
const MOST_CREDIT = 200;
const FADING = 0.85;
/** The entry that gains most gets at most so many times the time of one that gains nothing. */
const MOST_YIELD_FACTOR = 8;

export class Scheduler {
  private readonly turns: Turn[] = [];
  private readonly unswept: Turn[] = [];
  /** These have just had a call accepted for the first time, and its plainest variations are the likeliest to fail. */
  private readonly unfollowed: Turn[] = [];
  private readonly typeCounts = new Map<SurfaceState, number>();
  private readonly showingNativeCalls = new Set<SurfaceState>();
  /** The pass of the turn that was last given. */
  private now = 0;
  private totalYield = 0;
  private readonly fuzzedCounts = { public: 0, native: 0 };
  private readonly spent = { public: 0, native: 0 };
  private spentOnLeftOut = 0;
  private yieldCredit = 0;
  private changeCredit = 0;
  private hasHelpers = false;

  /**
   * Turns go out of order only if `isTimed`. Under `--calls` a slow first call costs no more than any other, and a
   * call has no price by which to compare yields.
   */
  constructor(
    private readonly isTimed = false,
    /** Whether other executors fuzz the entry, beside the GPU. */
    private readonly isServedElsewhere: (turn: Turn) => boolean = () => false,
  ) {}

  /** Makers come before members, so that these have receivers by then. */
  add(surface: SurfaceState, entries: EntryState[]): void {
    const turns = entries
      .filter(({ selection }) => selection.role !== 'never')
      .map((state) => ({
        surface,
        state,
        pass: this.now,
        running: 0,
        followUps: 0,
        isForYield: false,
        lately: new RecentYield(FADING),
      }));
    const isMember = ({ state }: Turn) => Number(state.entry.owner !== undefined);
    this.turns.push(...turns);
    this.fuzzedCounts[surface.name] += turns.filter(({ state }) => state.isFuzzed).length;
    this.hasHelpers ||= turns.some(({ state }) => !state.isFuzzed);
    this.unswept.push(...turns.filter(({ state }) => state.isFuzzed));
    this.unswept.sort((one, other) => isMember(one) - isMember(other));
  }

  get isSweeping(): boolean {
    return this.unswept.length > 0;
  }

  /** How many entries the budget is for. */
  get size(): number {
    return Math.max(1, this.fuzzedCounts.public + this.fuzzedCounts.native);
  }

  next(): Turn | undefined {
    const owed = this.nearestToChange() ?? this.firstUnswept() ?? this.unfollowed.shift();
    const best = owed ? undefined : this.mostYielding();
    const turn = owed ?? best ?? this.leastServed();
    if (turn) Object.assign(turn, { running: turn.running + 1, isForYield: turn === best });
    return turn;
  }

  /** For an executor beside the GPU: of the entries that are left to it, the one that has had fewest slices. */
  nextElsewhere(): Turn | undefined {
    const [turn] = this.turns
      .filter((one) => one.running === 0 && this.isServedElsewhere(one))
      .sort((one, other) => one.state.slices - other.state.slices);
    if (turn) Object.assign(turn, { running: 1, isForYield: false });
    return turn;
  }

  /** For a replay of the corpus: an entry that has yet to be asked for its programs, or has some left. */
  nextWithPrograms(): Turn | undefined {
    const turn = this.unswept.shift() ?? this.turns.find(({ state }) => state.queued.length > 0);
    if (turn) turn.running++;
    return turn;
  }

  charge(turn: Turn, cost: number, isNews: boolean, blocks = 0): void {
    const { surface, state } = turn;
    turn.running--;
    this.spent[surface.name] += cost;
    if (state.isLeftOut) this.spentOnLeftOut += cost;
    // What the first turns take is not made up for afterwards.
    this.yieldCredit = Math.min(
      MOST_CREDIT,
      this.yieldCredit + cost * (YIELD_SHARE - Number(turn.isForYield)),
    );
    const share = CHANGE_SHARE[this.isSweeping ? 'sweeping' : 'later'];
    this.changeCredit = Math.min(
      MOST_CREDIT,
      this.changeCredit + cost * (share - Number(state.reachesChange)),
    );
    state.slices++;
    state.spent += cost;
    if (this.isTimed && isOwedFollowUp(turn) && !this.isServedElsewhere(turn)) {
      turn.followUps++;
      this.unfollowed.push(turn);
    }
    state.slicesWithoutGain = isNews ? 0 : state.slicesWithoutGain + 1;
    if (surface.name === 'public' && state.natives.size > 0) this.showingNativeCalls.add(surface);
    const weight =
      weightOf(turn, this.showingNativeCalls.has(surface)) *
      this.yieldFactor(turn, cost, blocks) *
      (this.isServedElsewhere(turn) ? SERVED_ELSEWHERE_WEIGHT : 1);
    if (!turn.isForYield) turn.pass = Math.max(turn.pass, this.now) + cost / weight;
    if (surface.objects.typeCount === this.typeCounts.get(surface)) return;
    this.typeCounts.set(surface, surface.objects.typeCount);
    // A new kind of object may be just what a stuck entry needs.
    for (const other of this.turns) {
      if (other.surface !== surface || other.state.accepted > 0) continue;
      const mayBeFreed = other.state.entry.owner === undefined || surface.receiversOf(other.state).length > 0;
      if (!mayBeFreed) continue;
      other.pass = Math.min(other.pass, this.now);
      other.state.slicesWithoutGain = Math.min(other.state.slicesWithoutGain, 1);
    }
  }

  /** Users call the public surface, so a binary that exports a whole library beside it gets at most half of the time. */
  private get isPublicOwed(): boolean {
    const { fuzzedCounts: counts, spent } = this;
    const factor = counts.native > WHOLE_LIBRARY.entries * counts.public ? WHOLE_LIBRARY.publicTime : 1;
    return counts.public > 0 && counts.native > counts.public && spent.public < factor * spent.native;
  }

  /** Takes in a slice's gain, and compares the entry's with the mean of all. */
  private yieldFactor({ lately }: Turn, cost: number, blocks: number): number {
    const before = lately.rate;
    lately.add(blocks, cost);
    this.totalYield += lately.rate - before;
    const relative = this.totalYield > 0 ? (lately.rate * this.size) / this.totalYield : 0;
    return Math.min(MOST_YIELD_FACTOR, 1 + relative);
  }

  /** The likeliest to reach the change. For a member that has no receiver yet, its class goes in its place. */
  private firstUnswept(): Turn | undefined {
    const { unswept } = this;
    const likely = unswept.filter(({ state }) => state.changeRank < Infinity);
    for (const turn of likely.sort((one, other) => one.state.changeRank - other.state.changeRank)) {
      const { surface, state } = turn;
      const { owner } = state.entry;
      const ready =
        owner === undefined || surface.receiversOf(state).length > 0 ? state : surface.entries.get(owner);
      const at = unswept.findIndex((one) => one.state === ready);
      if (at >= 0) return unswept.splice(at, 1)[0];
    }
    return unswept.shift();
  }

  private nearestToChange(): Turn | undefined {
    const rank = ({ pass, running }: Turn) => pass + running * RUNNING_PENALTY;
    const near = this.changeCredit > 0 ? this.turns.filter(({ state }) => state.reachesChange) : [];
    return near.sort((one, other) => rank(one) - rank(other))[0];
  }

  private mostYielding(): Turn | undefined {
    let best: Turn | undefined;
    let most = 0;
    for (const turn of this.isTimed && this.yieldCredit > 0 ? this.turns : []) {
      const own = turn.state.isFuzzed && turn.running === 0 ? turn.state.mix.bestYield : 0;
      if (own > most) [best, most] = [turn, own];
    }
    return best;
  }

  private leastServed(): Turn | undefined {
    const needy = new Set<SurfaceState>();
    const open = new Set<SurfaceState>();
    for (const { surface, state } of this.hasHelpers ? this.turns : []) {
      if (state.isFuzzed) open.add(surface);
      if (state.isFuzzed && !needy.has(surface) && needsHelp(state)) needy.add(surface);
    }
    let best: Turn | undefined;
    let bestRank = Infinity;
    const { isPublicOwed, spent } = this;
    const isLeftOutOwed = this.spentOnLeftOut < LEFT_OUT_SHARE * (spent.public + spent.native);
    for (const turn of this.turns) {
      const { surface, state } = turn;
      if (isPublicOwed && surface.name !== 'public') continue;
      // The entry that was named may be a member of something that a helper has yet to return.
      const isOfUse =
        state.isFuzzed ||
        (state.isLeftOut && isLeftOutOwed && open.has(surface)) ||
        (state.slicesWithoutGain < HELPER_PATIENCE && (needy.has(surface) || open.size === 0));
      const rank = turn.pass + turn.running * RUNNING_PENALTY;
      if (isOfUse && rank < bestRank) [best, bestRank] = [turn, rank];
    }
    if (best) this.now = Math.max(this.now, best.pass);
    return best;
  }
}

/** Two executors on one entry find the same things, so that is for when there is nothing else. */
const RUNNING_PENALTY = 1e9;

/** A read-only property has no arguments to vary. A slow first call may have left no time for the others. */
function isOwedFollowUp({ state, followUps }: Turn): boolean {
  if (!state.isFuzzed || state.entry.accessor?.set === false) return false;
  if (followUps >= MOST_FOLLOW_UPS) return state.wasCutShort && followUps < MOST_FOLLOW_UPS_ON_CARD;
  if (state.wasCutShort) return true;
  return followUps === 0 ? state.seeds.accepted.length > 0 : state.programs < FEW_PROGRAMS;
}

function needsHelp({ entry, accepted, slices, signature }: EntryState): boolean {
  const takesHandle = signature.params.some(({ shapes }) =>
    shapes.some(({ type }) => type === 'handle' || type === 'object'),
  );
  return entry.owner !== undefined || takesHandle || (accepted === 0 && slices > 2);
}

/** It works, and has shown no sign of native code. New JavaScript errors would keep it in favour for ever. */
const seemsPureJavaScript = ({ accepted, hasReachedCode, natives, slices, timeFactor }: EntryState) =>
  accepted > 0 && slices > 1 && !hasReachedCode && natives.size === 0 && timeFactor === 1;

/** `showsNativeCalls`: other entries of the surface have been seen to call the binary. */
function weightOf({ surface, state }: Turn, showsNativeCalls: boolean): number {
  if (state.entry.owner !== undefined && surface.receiversOf(state).length === 0)
    return state.slices < 3 ? 0.5 : 0.05;
  const progress = Math.max(state.accepted > 0 ? 0.1 : 0.03, 3 / (1 + state.slicesWithoutGain));
  // Crashes that have brought nothing new are known ones.
  const repeats = Math.min(state.crashesInRow, state.slicesWithoutGain, 8);
  const isPlain = state.entry.accessor?.set === false;
  return (
    (progress / (1 + repeats)) *
    state.timeFactor *
    (state.isFuzzed ? 1 : 0.5) *
    (surface.name === 'native' ? 1 : isPrivate(state.entry.name) ? 0.6 : 1.5) *
    (isPlain ? 0.4 : 1) *
    (showsNativeCalls && seemsPureJavaScript(state) ? 0.02 : 1)
  );
}
