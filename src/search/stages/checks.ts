// Runs of kept programs that look for what a slice cannot show: leaks, uninitialised results, faults at teardown.
import type { Technique } from '../../config/options.js';
import type { Random } from '../../generate/random.js';
import { programOf, sizeOf, type Seed } from '../../generate/slice.js';
import { callsOf, type Program, type Watch } from '../../program/program.js';
import { joinPrograms } from '../../program/walk.js';
import type { SurfaceState } from '../surface-state.js';
import type { EntryState } from '../entry-state.js';

export interface Errand {
  surface: SurfaceState;
  programs: Program[];
}

const CHECKS: [Technique, NonNullable<Watch['check']>][] = [
  ['uninitialised', 'uninitialised'],
  ['leaks', 'leak'],
];
const SEEDS_PER_CHECK = 12;
const ENTRIES_PER_CHECK = 6;
const SEEDS_PER_ENDING = 12;
const MOST_STALLS = 4;
const ENDINGS = ['worker', 'exit', 'return'] as const;

/** Accepted ones are fewer and do more, and the plainest of them can be judged best. */
const urgency = (seed: Seed) => (seed.accepted ? 1000 : 0) - sizeOf(programOf(seed));

export class Errands {
  /** For each entry, how many endings it has been through. */
  private readonly ended = new Map<EntryState, number>();
  private readonly checked = new Map<EntryState, number>();
  private readonly undone: Errand[] = [];
  private given = 0;

  constructor(
    private readonly surfaces: SurfaceState[],
    private readonly techniques: Technique[],
    private readonly random: Random,
  ) {}

  next(): Errand | undefined {
    return this.given++ % 4 === 1
      ? (this.ending() ?? this.check())
      : (this.check() ?? (this.given % 8 === 0 ? this.ending() : undefined));
  }

  /** The child ended at the program `index`. Those of other entries are still to be checked. */
  putBack({ surface, programs }: Errand, index: number): void {
    const entryOf = (program: Program | undefined) => program && callsOf(program).at(-1)?.entry;
    const rest = programs.slice(index + 1).filter((program) => entryOf(program) !== entryOf(programs[index]));
    if (rest.length > 0) this.undone.push({ surface, programs: rest });
  }

  private least(counts: Map<EntryState, number>, isReady: (state: EntryState) => boolean) {
    const ready = this.surfaces.flatMap((surface) =>
      [...surface.entries.values()]
        .filter((state) => state.isFuzzed && isReady(state))
        .map((state) => ({ surface, state, count: counts.get(state) ?? 0 })),
    );
    return ready.sort((one, other) => one.count - other.count);
  }

  private check(): Errand | undefined {
    const checks = CHECKS.filter(([technique]) => this.techniques.includes(technique));
    const ready =
      checks.length > 0
        ? this.least(this.checked, ({ unchecked, stalls }) => unchecked.length > 0 && stalls < MOST_STALLS)
        : [];
    const surface = ready[0]?.surface;
    if (!surface || this.undone.length > 0) return this.undone.shift();
    const chosen = ready.filter((one) => one.surface === surface).slice(0, ENTRIES_PER_CHECK);
    const seeds = chosen.flatMap(({ state, count }) => {
      this.checked.set(state, count + 1);
      state.unchecked.sort((one, other) => urgency(one) - urgency(other));
      return state.unchecked.splice(-Math.ceil(SEEDS_PER_CHECK / chosen.length)).reverse();
    });
    // An error holds no result to compare.
    const programs = seeds.flatMap((seed) =>
      checks
        .filter(([, check]) => seed.accepted || check === 'leak')
        .map(([, check]) => ({ ...programOf(seed), watch: { check } })),
    );
    return programs.length > 0 ? { surface, programs } : undefined;
  }

  private ending(): Errand | undefined {
    const ready = this.least(
      this.ended,
      (state) => state.seeds.accepted.length > 0 && state.stalls === 0 && !state.scribbles,
    );
    const [first] = ready;
    // Once each entry has had each ending, more are seldom worth a process.
    if (!first || (first.count >= ENDINGS.length && !this.random.chance(1 / first.count))) return undefined;
    const chosen = ready
      .filter(({ surface, count }) => surface === first.surface && count === first.count)
      .slice(0, SEEDS_PER_ENDING);
    const programs = chosen.map(({ state, count }) => {
      this.ended.set(state, count + 1);
      const { accepted } = state.seeds;
      return programOf(count < ENDINGS.length ? accepted[0]! : this.random.pick(accepted));
    });
    return {
      surface: first.surface,
      programs: [{ ...joinPrograms(programs), ending: ENDINGS[first.count % ENDINGS.length] }],
    };
  }
}
