import type { Random } from '../../mutate/random.js';
import { canBeTemplate } from '../../mutate/loop.js';
import { namesOption, type Seed } from '../../mutate/slice.js';
import { placesOf } from '../../program/places.js';

const MOST_SEEDS = 96;
const RESTING_DRAWN = 16;
/** An argument, its option, and an option of that. */
const DEEPEST_OPTION = 3;

interface Kept {
  seed: Seed;
  size: number;
  /** The behaviours that it is the smallest to show. */
  keys: Set<number>;
  /** It was the first to reach some code, which no key stands for. */
  newCode: boolean;
  options: string[];
}

const optionsOf = ({ accepted, call }: Seed): string[] =>
  accepted
    ? placesOf(call.args).flatMap(({ path }) => (path.length <= DEEPEST_OPTION ? path.join('.') : []))
    : [];

/** An error that names an option shows that an object is taken there, whatever else has been accepted in its place. */
const isAskedForOption = ({ advice, call }: Seed): boolean =>
  namesOption(advice) && call.args.some(({ kind }) => kind === 'object');

/** The programs that are kept for one entry. One that was first to reach a block is never dropped. */
export class SeedStore {
  /** The size of the smallest program that shows each behaviour. */
  readonly known = new Map<number, number>();
  /** One of its seeds is fit for the step loop. */
  hasTemplates = false;
  private kept: Kept[] = [];
  /** Those of them that have made room for later seeds. A few are drawn again for each slice. */
  private readonly resting: Kept[] = [];

  /** False when another executor has found the same in the meantime. */
  add(seed: Seed, size: number, keys: number[], newCode: boolean): boolean {
    const better = keys.filter((key) => size < (this.known.get(key) ?? Infinity));
    if (better.length === 0 && !newCode) return false;
    for (const key of better) {
      this.known.set(key, size);
      for (const other of this.kept) other.keys.delete(key);
    }
    this.kept = [
      ...this.kept.filter((other) => other.keys.size > 0 || other.newCode),
      { seed, size, keys: new Set(better), newCode, options: optionsOf(seed) },
    ];
    this.hasTemplates ||= canBeTemplate(seed);
    const [evicted] = this.kept.length > MOST_SEEDS ? this.kept.splice(this.leastMissed(), 1) : [];
    if (evicted?.newCode) this.resting.push(evicted);
    return true;
  }

  /** An old refusal, or else the oldest that is not the smallest with some option, which documents would push out. */
  private leastMissed(): number {
    const refused = this.kept.findIndex(({ seed, newCode }) => !seed.accepted && !newCode);
    if (refused >= 0 && refused < MOST_SEEDS / 2) return refused;
    const smallestWith = new Map<string, Kept>();
    for (const one of this.kept)
      for (const option of one.options)
        if (one.size < (smallestWith.get(option)?.size ?? Infinity)) smallestWith.set(option, one);
    const spared = new Set([...new Set(smallestWith.values())].slice(-MOST_SEEDS / 3));
    return this.kept.findIndex((one, at) => at > 0 && !spared.has(one));
  }

  get all(): Seed[] {
    return this.kept.map(({ seed }) => seed);
  }

  /** Without those that are kept only for the code that they reach. Accepted ones come first, and then the smallest. */
  get showingBehaviours(): Seed[] {
    return this.kept
      .filter(({ keys }) => keys.size > 0)
      .sort((one, other) => Number(other.seed.accepted) - Number(one.seed.accepted) || one.size - other.size)
      .map(({ seed }) => seed);
  }

  /** The smallest first. */
  get accepted(): Seed[] {
    return this.kept
      .filter(({ seed }) => seed.accepted)
      .sort((one, other) => one.size - other.size)
      .map(({ seed }) => seed);
  }

  /** The latest have got furthest. Once calls are accepted, a refused one counts only if it is well typed and went deep. */
  weighted(isWellTyped: (seed: Seed) => boolean, random?: Random): Seed[] {
    const hasAccepted = this.kept.some(({ seed }) => seed.accepted);
    // Where some calls answer, one that left its callback uncalled has done little, and its changes wait in vain.
    const hasAnswered = this.kept.some(({ seed }) => seed.accepted && seed.call.wait === 'callback');
    const isUnanswered = ({ call }: Seed) =>
      hasAnswered && !call.wait && call.args.at(-1)?.kind === 'callback';
    const fewestSteps = this.accepted[0]?.steps.length ?? Infinity;
    const drawn = [...(random?.some(this.resting, RESTING_DRAWN) ?? []), ...this.kept];
    return drawn.flatMap(({ seed, newCode }, at) => {
      const recency = at >= drawn.length - 3 ? 4 : at >= drawn.length - 8 ? 2 : 1;
      const fits = (isWellTyped(seed) || isAskedForOption(seed)) && !seed.call.self;
      const worth = seed.accepted
        ? fits && (newCode || !isUnanswered(seed))
          ? 6
          : 1
        : fits
          ? hasAccepted && !newCode
            ? 1
            : 3
          : hasAccepted
            ? 0
            : 1;
      const clutter = 1 + Math.max(0, seed.steps.length - fewestSteps);
      return worth > 0 ? { ...seed, weight: (worth * recency) / clutter } : [];
    });
  }
}
