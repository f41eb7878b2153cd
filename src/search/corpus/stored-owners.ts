import type { Program } from '../../program/program.js';

/** An entry's owners from earlier runs, until each has shown whether it still owns anything. */
export class StoredOwners {
  /** Those that no slice has run yet. */
  readonly unreplayed = new Set<Program>();
  /** Those that showed nothing, perhaps in functions that had no breakpoints yet. They get one more run. */
  private readonly doubted = new Set<Program>();
  private mayBeUnseen = false;

  get undecided(): Program[] {
    return [...this.unreplayed, ...this.doubted];
  }

  /** `isLazy`: some binary has breakpoints only in the functions that have been reached. */
  add(programs: Program[], isLazy: boolean): void {
    for (const program of programs) this.unreplayed.add(program);
    this.mayBeUnseen = isLazy;
  }

  /** True if it must run again. */
  noteRun(program: Program, owns: boolean): boolean {
    this.doubted.delete(program);
    const isDoubted = this.unreplayed.delete(program) && !owns && this.mayBeUnseen;
    if (isDoubted) this.doubted.add(program);
    return isDoubted;
  }
}
