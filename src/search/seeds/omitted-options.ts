import { omittedInTurn } from '../../mutate/follow-ups.js';
import type { Seed } from '../../mutate/slice.js';
import type { Program } from '../../program/program.js';
import type { EntryState } from '../entry-state.js';
import type { Strategy } from './strategy.js';

/** The latest are kept, since they have got furthest. */
const MOST_WAITING = 200;

/** Makes each accepted call that was kept again, with one of its options left out. */
export class OmittedOptions implements Strategy {
  private readonly waiting = new Map<EntryState, Program[]>();

  onAccepted(state: EntryState, seed: Seed): void {
    const programs = seed.call.self ? [] : omittedInTurn(seed);
    if (programs.length > 0)
      this.waiting.set(state, [...(this.waiting.get(state) ?? []), ...programs].slice(-MOST_WAITING));
  }

  *propose(state: EntryState): Iterable<Program> {
    const waiting = this.waiting.get(state) ?? [];
    while (waiting.length > 0) yield waiting.pop()!;
  }
}
