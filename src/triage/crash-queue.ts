// The crashes that wait for triage: one of each sort, the most telling first.
import { isPrivate } from '../target/entry-names.js';
import type { Crash, Verdict } from './verdict.js';
import type { SurfaceState } from '../search/surface-state.js';

export interface Case {
  key: string;
  sort: string;
  surface: SurfaceState;
  crash: Crash;
  /** The entry that seems to be at fault. */
  entry: string | undefined;
}

/** A crash that came to nothing may be understood from another instance. After so many, ever fewer are tried. */
const ATTEMPTS = 3;

export const isHang = ({ crash }: Case): boolean => crash.outcome.exit.limit === 'time';

const entryKey = ({ surface, entry }: Case) => `${surface.surface} ${entry}`;

export class CrashQueue {
  readonly waiting: Case[] = [];
  private readonly attempts = new Map<string, { count: number; passedOver: number; isOpen: boolean }>();
  private readonly taken = new Map<string, number>();
  private readonly causes = new Set<string>();

  /** True if it is of a new sort. `sort` is its site, or the misuse that it seems to come from. */
  add(surface: SurfaceState, crash: Crash, entry: string | undefined, sort: string): boolean {
    const key = JSON.stringify([surface.surface, entry, sort]);
    const attempts = this.attempts.get(key) ?? { count: 0, passedOver: 0, isOpen: true };
    if (!attempts.isOpen || (attempts.count >= ATTEMPTS && ++attempts.passedOver < 2 ** attempts.count))
      return false;
    this.attempts.set(key, { count: attempts.count + 1, passedOver: 0, isOpen: false });
    this.waiting.push({ key, sort, surface, crash, entry });
    return attempts.count === 0;
  }

  /** Hangs are dear to examine, so they come last, or not yet. */
  take(withHangs: boolean): (Case & { isFirstOfCause: boolean }) | undefined {
    const isFirst = ({ crash }: Case) => !this.causes.has(crash.outcome.diagnosis.cause);
    // An entry that dies in many ways must not keep the others waiting.
    const rank = (one: Case) =>
      (isHang(one) ? 100 : 0) +
      (this.taken.get(entryKey(one)) ?? 0) * 2 +
      (this.attempts.get(one.key)!.count - 1) * 4 +
      (one.surface.surface === 'public' && !isPrivate(one.entry ?? '') ? 0 : 3) +
      (isFirst(one) ? 0 : 1) +
      // A crash away from any call takes many runs to trace, and is often the echo of another.
      (one.entry === undefined ? 2 : 0);
    let best: Case | undefined;
    for (const one of this.waiting)
      if ((withHangs || !isHang(one)) && (!best || rank(one) < rank(best))) best = one;
    if (!best) return undefined;
    this.waiting.splice(this.waiting.indexOf(best), 1);
    const taken = { ...best, isFirstOfCause: isFirst(best) };
    this.taken.set(entryKey(best), (this.taken.get(entryKey(best)) ?? 0) + 1);
    this.causes.add(best.crash.outcome.diagnosis.cause);
    return taken;
  }

  close({ key, sort }: Case, verdict: Verdict): void {
    const attempts = this.attempts.get(key)!;
    const isOther = verdict?.type === 'fault' && verdict.outcome.diagnosis.site !== sort;
    const isVague = verdict?.type === 'note' && ['unconfirmed', 'slow', 'sandbox'].includes(verdict.kind);
    attempts.isOpen = verdict === undefined || isOther || isVague;
    // These did explain one instance, and a slow call is dear to examine.
    if (isOther || (isVague && verdict.kind === 'slow')) attempts.count += ATTEMPTS;
  }
}
