import type { Program } from '../../program/program.js';
import type { EntryState } from '../entry-state.js';
import type { SeedSource } from './seed-source.js';

/** A source that holds programs for each entry until its next slice. */
export class PendingPrograms implements SeedSource {
  protected readonly pending = new Map<EntryState, Program[]>();

  protected add(state: EntryState, programs: Program[]): void {
    this.pending.set(state, [...(this.pending.get(state) ?? []), ...programs]);
  }

  take(state: EntryState): Program[] {
    const programs = this.pending.get(state) ?? [];
    this.pending.delete(state);
    return programs;
  }
}
