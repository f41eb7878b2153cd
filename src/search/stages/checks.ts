// Runs of kept programs that look for what a slice cannot show: leaks, uninitialised results, faults at teardown.
import type { Technique } from '../../config/options.js';
import type { Random } from '../../generate/random.js';
import { programOf, sizeOf, type Seed } from '../../generate/slice.js';
import { callsOf, type Program, type Watch } from '../../program/program.js';
import { joinPrograms } from '../../program/walk.js';
import type { Arena } from '../surface-state.js';
import type { Subject } from '../entry-state.js';

export interface Errand {
  arena: Arena;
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
  private readonly ended = new Map<Subject, number>();
  private readonly checked = new Map<Subject, number>();
  private readonly undone: Errand[] = [];
  private given = 0;

  constructor(
    private readonly arenas: Arena[],
    private readonly techniques: Technique[],
    private readonly random: Random,
  ) {}

  next(): Errand | undefined {
    return this.given++ % 4 === 1
      ? (this.ending() ?? this.check())
      : (this.check() ?? (this.given % 8 === 0 ? this.ending() : undefined));
  }

  /** The child ended at the program `index`. Those of other entries are still to be checked. */
  putBack({ arena, programs }: Errand, index: number): void {
    const entryOf = (program: Program | undefined) => program && callsOf(program).at(-1)?.entry;
    const rest = programs.slice(index + 1).filter((program) => entryOf(program) !== entryOf(programs[index]));
    if (rest.length > 0) this.undone.push({ arena, programs: rest });
  }

  private least(counts: Map<Subject, number>, isReady: (subject: Subject) => boolean) {
    const ready = this.arenas.flatMap((arena) =>
      [...arena.subjects.values()]
        .filter((subject) => subject.isFuzzed && isReady(subject))
        .map((subject) => ({ arena, subject, count: counts.get(subject) ?? 0 })),
    );
    return ready.sort((one, other) => one.count - other.count);
  }

  private check(): Errand | undefined {
    const checks = CHECKS.filter(([technique]) => this.techniques.includes(technique));
    const ready =
      checks.length > 0
        ? this.least(this.checked, ({ unchecked, stalls }) => unchecked.length > 0 && stalls < MOST_STALLS)
        : [];
    const arena = ready[0]?.arena;
    if (!arena || this.undone.length > 0) return this.undone.shift();
    const chosen = ready.filter((one) => one.arena === arena).slice(0, ENTRIES_PER_CHECK);
    const seeds = chosen.flatMap(({ subject, count }) => {
      this.checked.set(subject, count + 1);
      subject.unchecked.sort((one, other) => urgency(one) - urgency(other));
      return subject.unchecked.splice(-Math.ceil(SEEDS_PER_CHECK / chosen.length)).reverse();
    });
    // An error holds no result to compare.
    const programs = seeds.flatMap((seed) =>
      checks
        .filter(([, check]) => seed.accepted || check === 'leak')
        .map(([, check]) => ({ ...programOf(seed), watch: { check } })),
    );
    return programs.length > 0 ? { arena, programs } : undefined;
  }

  private ending(): Errand | undefined {
    const ready = this.least(
      this.ended,
      (subject) => subject.seeds.accepted.length > 0 && subject.stalls === 0 && !subject.scribbles,
    );
    const [first] = ready;
    // Once each entry has had each ending, more are seldom worth a process.
    if (!first || (first.count >= ENDINGS.length && !this.random.chance(1 / first.count))) return undefined;
    const chosen = ready
      .filter(({ arena, count }) => arena === first.arena && count === first.count)
      .slice(0, SEEDS_PER_ENDING);
    const programs = chosen.map(({ subject, count }) => {
      this.ended.set(subject, count + 1);
      const { accepted } = subject.seeds;
      return programOf(count < ENDINGS.length ? accepted[0]! : this.random.pick(accepted));
    });
    return {
      arena: first.arena,
      programs: [{ ...joinPrograms(programs), ending: ENDINGS[first.count % ENDINGS.length] }],
    };
  }
}
