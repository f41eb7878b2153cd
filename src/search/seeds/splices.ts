import type { Draft } from '../../mutate/draft.js';
import { endWith } from '../../mutate/endings.js';
import { spliced } from '../../mutate/recombine.js';
import { changeEarlier } from '../../mutate/sequences.js';
import type { Seed } from '../../mutate/slice.js';
import { isCloser } from '../../target/entry-roles.js';
import type { Program } from '../../program/program.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { Strategy } from './strategy.js';

const PER_SLICE = 3;

/** Runs an entry's kept programs on the objects that other entries' programs leave, and with changed earlier calls. */
export class Splices implements Strategy {
  /** For each type of handle, the entries that have an accepted program with one. */
  private readonly users = new Map<string, Set<EntryState>>();

  onAccepted(state: EntryState, { handles }: Seed): void {
    if (isCloser(state.entry.name) || state.entry.accessor?.set === false) return;
    for (const { type } of handles)
      this.users.set(type, (this.users.get(type) ?? new Set<EntryState>()).add(state));
  }

  *propose(state: EntryState, surface: SurfaceState, draft: Draft): Iterable<Program> {
    const { random } = draft;
    // A refused call may only have lacked what another program sets up.
    const seeds = draft.brief.seeds.filter(({ call, handles }) => !call.self && handles.length > 0);
    for (let round = 0; round < PER_SLICE && seeds.length > 0; round++) {
      const seed = random.weighted(seeds) ?? seeds[0]!;
      const users = [...(this.users.get(random.pick(seed.handles).type) ?? [])].filter(
        (user) => surface.entries.get(user.entry.name) === user,
      );
      // Of a few, one of the longest, which has most in it that the ordinary search would not put together.
      const [first] = users
        .filter(() => random.chance(4 / users.length))
        .flatMap((user) => random.some(user.properSeeds, 2))
        .sort((one, other) => other.steps.length - one.steps.length)
        .slice(random.below(2));
      const program = first && first !== seed ? spliced(first, seed) : undefined;
      if (program && !surface.takesForeignHandle(program)) yield program;

      // A child knows the parameters of the slice's own entry only.
      draft.restart(seed);
      changeEarlier(draft, seed.call, (name) => surface.entries.get(name)?.signature.params ?? []);
      if (draft.steps !== seed.steps) yield endWith(draft, seed.call, seed.call.args);
    }
  }
}
