import { afterClosing } from '../../mutate/follow-ups.js';
import type { Draft } from '../../mutate/draft.js';
import { isCloser } from '../../target/entry-roles.js';
import type { Program } from '../../program/program.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { Strategy } from './strategy.js';

/** Calls each entry once after each way of closing its handles. */
export class AfterClosers implements Strategy {
  private readonly closersMet = new Map<EntryState, Set<string>>();

  propose(state: EntryState, _surface: SurfaceState, draft: Draft): Program[] {
    const [seed] = draft.brief.seeds
      .filter(({ accepted, call, handles }) => accepted && !call.self && handles.length > 0)
      .sort((one, other) => one.steps.length - other.steps.length);
    if (!seed) return [];
    const met = this.closersMet.get(state) ?? new Set<string>();
    this.closersMet.set(state, met);
    return draft.brief.moves.flatMap((move) => {
      const { entry } = move.call;
      const program = isCloser(entry) && !met.has(entry) && afterClosing(draft, seed, move);
      if (program) met.add(entry);
      return program || [];
    });
  }
}
