// What the stage of checks has planned and not yet run.
import { focusOf, type Program } from '../../program/program.js';
import type { SurfaceState } from '../surface-state.js';
import { TUNING } from '../tuning.js';

/** While entries wait for their first check, they get so many times the time of all else. */
const FIRST_TURNS_WEIGHT = 3;
/** They have no claim to more than this of the time in which none waited. */
const MOST_ARREARS_MS = 10 * TUNING.jobMs;

export interface Batch {
  surface: SurfaceState;
  programs: Program[];
  isRepeat: boolean;
  isOfSuspects?: true;
  /** It follows up a sign of a fault. */
  isOwed?: true;
}

export class Backlog {
  readonly owed: Batch[] = [];
  /** What was left of batches that took long. Entries that have had no turn go first. */
  readonly unfinished: Batch[] = [];
  /** The entries whose first programs have been planned, and stand behind those of others. */
  private readonly untried = new Set<string | undefined>();
  private arrearsMs = 0;

  get isFirstTurnDue(): boolean {
    return this.arrearsMs > 0;
  }

  noteFirstPlanned(entry: string): void {
    this.untried.add(entry);
  }

  noteRun(programs: Program[]): void {
    for (const program of programs) this.untried.delete(focusOf(program));
  }

  charge(milliseconds: number, isFirstTurn: boolean): void {
    const change = isFirstTurn ? -milliseconds : FIRST_TURNS_WEIGHT * milliseconds;
    this.arrearsMs = Math.min(this.arrearsMs + change, MOST_ARREARS_MS);
  }

  /** Takes the programs of entries that have had no check yet out of one batch. */
  takeUntried(): Batch | undefined {
    const isUntried = (program: Program) => this.untried.has(focusOf(program));
    for (const queue of [this.owed, this.unfinished]) {
      const at = queue.findIndex(({ programs }) => programs.some(isUntried));
      const batch = queue[at];
      if (!batch) continue;
      const others = batch.programs.filter((program) => !isUntried(program));
      queue.splice(at, 1, ...(others.length > 0 ? [{ ...batch, programs: others }] : []));
      return { ...batch, programs: batch.programs.filter(isUntried) };
    }
    return undefined;
  }
}
