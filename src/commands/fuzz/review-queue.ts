// When findings are reviewed: late, since the trials need the right objects and arguments that the search learns.
import { MEMORY_KINDS } from '../../detect/crash/memory-kinds.js';
import type { Filed } from '../../triage/findings/filed.js';
import type { Findings } from '../../triage/findings/findings.js';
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
    private readonly isNew: (filed: Filed) => boolean,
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

  /**
   * Of a long baseline's faults, which were not confirmed again, a review could only change the clues of a fault of
   * memory. That matters only while such a finding is new.
   */
  get waiting(): Filed[] {
    const { unreviewed, filed } = this.findings;
    const isOfMemory = ({ finding }: Filed) => MEMORY_KINDS.includes(finding.kind);
    const confirmed = unreviewed.filter((one) => one.finding.confirmed.runs > 0 || !this.isFree(one));
    if (confirmed.length > 0 || unreviewed.length === 0) return confirmed;
    const hasNew = [...filed.values()].some((one) => !this.isFree(one) && isOfMemory(one) && this.isNew(one));
    return hasNew ? unreviewed.filter(isOfMemory) : [];
  }

  /** Those that users can meet go first, in case the time does not suffice for all. */
  take(isSearchOver: boolean): Filed | undefined {
    const { searchSeconds, isCounted } = this.budget;
    if (!isSearchOver && (isCounted || searchSeconds < this.lastSeconds + PAUSE_SECONDS)) return undefined;
    const waiting = this.waiting.filter((filed) => !this.taken.has(filed));
    const next = waiting.find(({ finding }) => finding.use !== 'internal') ?? waiting[0];
    if (next) this.taken.add(next);
    else this.lastSeconds = searchSeconds;
    return next;
  }
}
