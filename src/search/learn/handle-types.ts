import { wordsOf } from '../../support/name-words.js';

const VERBS = new Set(['init', 'create', 'new', 'make', 'open', 'get', 'alloc', 'from', 'external']);

/**
 * Where an addon takes a pointer out of a handle without checking its type, any handle may seem to be accepted.
 * Of those that are, the one that is meant shares a noun with the entry.
 */
export class HandleTypes {
  private readonly unchecked = new Set<number>();
  private readonly checked = new Set<number>();
  /** For each position, the types that have got past the checks, and how often they were accepted. */
  private readonly passed = new Map<number, Map<string, number>>();
  private readonly nouns: string[];

  constructor(private readonly entry: string) {
    this.nouns = wordsOf(entry).filter((word) => !VERBS.has(word));
  }

  noteQuestion(position: number, call: string): void {
    if (/_unwrap$|_external$/.test(call)) this.unchecked.add(position);
    if (/_instanceof$|_type_tag$/.test(call)) this.checked.add(position);
  }

  notePassed(position: number, type: string, accepted: boolean): void {
    const types = this.passed.get(position) ?? new Map<string, number>();
    this.passed.set(position, types.set(type, (types.get(type) ?? 0) + Number(accepted)));
  }

  /** Undefined where the addon checks for itself, or nothing is known. */
  wanted(position: number): string | undefined {
    if (!this.unchecked.has(position) || this.checked.has(position)) return undefined;
    const score = ([type, accepted]: [string, number]) => {
      if (type.endsWith(` ${this.entry}()`)) return -1;
      return 100 * Math.min(accepted, 1) + this.sharedNouns(type);
    };
    // Of equals the first stays, which needed least to be made.
    return [...(this.passed.get(position) ?? [])].sort((one, other) => score(other) - score(one))[0]?.[0];
  }

  /** Two makers may give the same type. Then both are accepted, and share the entry's noun. */
  isForeign(position: number, type: string): boolean {
    const wanted = this.wanted(position);
    const isTwin =
      this.sharedNouns(type) > 0 &&
      !type.endsWith(` ${this.entry}()`) &&
      !!this.passed.get(position)?.get(type);
    return wanted !== undefined && wanted !== type && !isTwin;
  }

  private sharedNouns(type: string): number {
    return wordsOf(type).filter((word) => this.nouns.includes(word)).length;
  }
}
