// What each mutator and strategy has cost and found. The log ends with this.
import type { Generated } from '../mutate/slice.js';
import { mutatorsOf } from '../mutate/trail.js';
import type { Program } from '../program/program.js';
import type { Run } from '../protocol/outcome.js';

interface Earned {
  runs: number;
  ms: number;
  /** Programs that were first to reach some code, and that met a new sort of crash. */
  owners: number;
  crashes: number;
}

/** Counting each mutator in the child would slow it, so a few programs of each job stand for all. */
const SAMPLED = 2;
/** Spreads the samples evenly over the jobs' programs, with no draw from the search's numbers. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

export class Earnings {
  readonly byName = new Map<string, Earned>();
  private readonly strategies = new WeakMap<Program, string>();
  private samples = 0;

  noteProposed(program: Program, strategy: string): void {
    if (!this.strategies.has(program)) this.strategies.set(program, strategy);
  }

  /** `fixed` are the job's first programs, which strategies have proposed. */
  noteJob(
    { index: last, messages }: Run,
    cost: number,
    isNewCrash: boolean,
    programAt: (index: number) => Generated,
    fixed: Program[] = [],
  ): void {
    const add = (index: number, part: Partial<Earned>) => {
      const program = fixed[index];
      for (const name of program
        ? [this.strategies.get(program) ?? 'other']
        : mutatorsOf(() => programAt(index))) {
        const earned = this.byName.get(name) ?? { runs: 0, ms: 0, owners: 0, crashes: 0 };
        for (const key of Object.keys(part) as (keyof Earned)[]) earned[key] += part[key]!;
        this.byName.set(name, earned);
      }
    };
    const ms = cost / (last + 1);
    const proposed = Math.min(fixed.length, last + 1);
    for (let index = 0; index < proposed; index++) add(index, { runs: 1, ms });
    const runs = (last + 1 - proposed) / SAMPLED;
    for (let left = runs > 0 ? SAMPLED : 0; left > 0; left--)
      add(proposed + Math.floor(((this.samples++ * GOLDEN) % 1) * SAMPLED * runs), { runs, ms: runs * ms });
    for (const message of messages) if (message.type === 'owner') add(message.index, { owners: 1 });
    if (isNewCrash) add(last, { crashes: 1 });
  }
}
