// Makes the owners of a corpus smaller, as far as each still reaches the blocks that it owns.
import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer } from '../../executor/reproducer.js';
import { focusOf, type Program } from '../../program/program.js';
import { shrink } from '../../program/shrink.js';
import type { Owner } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { TUNING } from '../tuning.js';
import { sideResult } from './side-stage.js';
import type { Stage, StageContext, StageResult } from './stage.js';

/** For one owner. */
const MOST_FORKS = 8;
/** A program's bytes, below which there is too little to gain. */
const SMALL = 320;

const bytesOf = (program: Program) => JSON.stringify(program).length;

export class TrimmingStage implements Stage {
  readonly name = 'trimming';
  readonly prior = TUNING.checks;
  private readonly sizes = new WeakMap<Owner, number>();

  constructor(private readonly context: StageContext) {}

  async run(executor: Executor): Promise<StageResult | undefined> {
    const next = this.largest();
    if (!next) return undefined;
    const { surface, owner, name } = next;
    const { program: start, blocks } = owner;
    delete owner.blocks;
    const { budget } = this.context;
    const timeoutMs = budget.limitWithin(TUNING.patienceMs);
    const reproducer = new ExecutorReproducer(executor, surface, timeoutMs);
    const result: StageResult = { cost: 0, gain: 0, crashes: [] };
    let forks = 0;

    const firstReaching = async (candidates: Program[]) => {
      // The corpus keeps each program under the entry that it ends with.
      const programs = candidates.filter(
        (one) => focusOf(one) === name && bytesOf(one) < bytesOf(start) && surface.mayRun(one),
      );
      if (programs.length === 0) return undefined;
      forks++;
      const outcome = await reproducer.runFor(programs, budget.batchMs, { blocks });
      const program = programs[outcome.run.index];
      const { cost, crashes } = sideResult(this.context, outcome, {
        surface: surface.name,
        program,
        focus: name,
      });
      result.cost += cost;
      result.crashes.push(...crashes);
      return outcome.run.messages.some(({ type }) => type === 'owner') ? program : undefined;
    };
    const small = await shrink(start, firstReaching, () => forks < MOST_FORKS && budget.maySearch);
    // An earlier candidate in the same child may have prepared its way.
    owner.program = (await firstReaching([small])) ?? start;
    return { ...result, isRepeat: owner.program === start };
  }

  private largest(): { surface: SurfaceState; owner: Owner; name: string } | undefined {
    let largest;
    let most = SMALL;
    for (const surface of this.context.target.surfaces)
      for (const { owners, isFuzzed, entry } of surface.entries.values())
        for (const owner of isFuzzed ? owners : []) {
          if (!owner.blocks?.length) continue;
          const size = this.sizes.get(owner) ?? bytesOf(owner.program);
          this.sizes.set(owner, size);
          if (size > most) [largest, most] = [{ surface, owner, name: entry.name }, size];
        }
    return largest;
  }
}
