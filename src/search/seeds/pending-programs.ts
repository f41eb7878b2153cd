import type { Program } from '../../program/program.js';
import type { EntryState } from '../entry-state.js';
import type { Strategy } from './strategy.js';

/** A strategy that holds programs for each entry until its next slice. */
export class PendingPrograms implements Strategy {
  private readonly pending = new Map<EntryState, Program[]>();

  protected add(state: EntryState, programs: Program[]): void {
    this.pending.set(state, [...(this.pending.get(state) ?? []), ...programs]);
  }

  propose(state: EntryState): Program[] {
    const programs = this.pending.get(state) ?? [];
    this.pending.delete(state);
    return programs;
  }
}
