// When findings are reviewed: late, since the trials need the right objects and arguments that the search learns.
import type { Filed } from '../../findings/filed.js';
import type { Findings } from '../../findings/findings.js';
import type { Budget } from '../../search/budget.js';

/** A long run that is killed should leave its causes explained. */
const PAUSE_SECONDS = 60;

export class ReviewQueue {
  private readonly taken = new WeakSet<Filed>();
  /** What the baseline's programs hit. Like their replay, their review takes nothing from the budget. */
  private readonly stored = new Set<string>();
  private lastSeconds = 0;

  constructor(
    private readonly findings: Findings,
    private readonly budget: Budget,
  ) {}

  noteStored(id: string): void {
    this.stored.add(id);
  }

  isFree({ finding }: Filed): boolean {
    return this.stored.has(finding.id);
  }

  /** How many reviews the budget must still pay for. */
  get owed(): number {
    return this.findings.unreviewed.filter((filed) => !this.isFree(filed)).length;
  }

  /** Those that users can meet go first, in case the time does not suffice for all. */
  take(isSearchOver: boolean): Filed | undefined {
    const { searchSeconds, isCounted } = this.budget;
    if (!isSearchOver && (isCounted || searchSeconds < this.lastSeconds + PAUSE_SECONDS)) return undefined;
    const waiting = this.findings.unreviewed.filter((filed) => !this.taken.has(filed));
    const next = waiting.find(({ finding }) => finding.use !== 'internal') ?? waiting[0];
    if (next) this.taken.add(next);
    else this.lastSeconds = searchSeconds;
    return next;
  }
}
