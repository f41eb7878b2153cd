import { Draft } from '../../mutate/draft.js';
import { endWith, startFor } from '../../mutate/endings.js';
import { argumentsOf, variantsOf, type Variant } from '../../mutate/variants.js';
import type { Program } from '../../program/program.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { Strategy } from './strategy.js';

/** With only the plainest way to make each type. Others may give objects that are huge, or broken. */
function plainDraft({ brief }: Draft): Draft {
  const recipes = Object.entries(brief.recipes).map(([type, all]) => [type, all.slice(0, 1)] as const);
  return new Draft({ ...brief, recipes: Object.fromEntries(recipes), moves: [] });
}

/** Calls each entry once in each way that is declared. */
export class DeclaredCalls implements Strategy {
  private readonly left = new Map<EntryState, { variants: Variant[]; hadSeed: boolean }>();

  *propose(state: EntryState, _surface: SurfaceState, ordinary: Draft): Iterable<Program> {
    if (state.declared.length === 0) return;
    const [seed] = state.properSeeds;
    let left = this.left.get(state);
    // A receiver that was not ready may have refused them all, so they are made again on the first that worked.
    if (!left || (!left.hadSeed && seed && seed.steps.length > 1))
      this.left.set(state, (left = { variants: variantsOf(state.declared), hadSeed: !!seed }));
    const draft = state.slices === 0 ? plainDraft(ordinary) : ordinary;
    while (left.variants.length > 0) {
      const callee = startFor(draft, seed);
      if (!callee) return;
      yield endWith(draft, callee, argumentsOf(draft, state.entry, left.variants.shift()!));
    }
  }
}
