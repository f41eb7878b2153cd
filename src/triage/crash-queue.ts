// The crashes that wait for triage: one of each sort, the most telling first.
import { MEMORY_KINDS } from '../detect/crash/memory-kinds.js';
import type { Surface } from '../program/program.js';
import type { Crash } from '../protocol/crash.js';
import { isPrivate } from '../target/entry-names.js';
import { seemsSteady } from './confirm.js';
import { misuseIn } from './misuse.js';
import { likelyEntry, type Verdict } from './verdict.js';
import type { TriageView } from './view.js';

export interface QueuedCrash {
  crash: Crash;
  /** The entry that seems to be at fault. */
  entry: string | undefined;
  /** Its site, or the misuse that it seems to come from. */
  sort: string;
  key: string;
  isAccepted: boolean;
  /** Time ran out before it had recurred. */
  wasCutShort?: true;
}

type View = Pick<TriageView, 'isFuzzed' | 'foreignCallsIn'>;

/** A crash that came to nothing may be understood from another instance. After so many, ever fewer are tried. */
const ATTEMPTS = 3;

export const isHang = ({ crash }: QueuedCrash): boolean => crash.outcome.exit.limit === 'time';

const entryKey = ({ crash, entry }: QueuedCrash) => `${crash.surface} ${entry}`;

/** After a foreign handle in any of its calls, a program may crash anywhere. One look stands for all those sites. */
function sortOf(crash: Crash, view: View): string {
  const { kind, site, excuse } = crash.outcome.diagnosis;
  const followsForeign =
    MEMORY_KINDS.includes(kind) && !excuse && view.foreignCallsIn(crash.program).length > 0;
  return followsForeign ? 'foreign object' : (misuseIn(crash, view) ?? site);
}

export class CrashQueue {
  readonly waiting: QueuedCrash[] = [];
  /** Those that have been taken, and have no verdict yet. */
  readonly running = new Set<QueuedCrash>();
  private readonly attempts = new Map<string, { count: number; passedOver: number; isOpen: boolean }>();
  private readonly takenOfEntry = new Map<string, number>();
  private readonly causes = new Set<string>();
  private readonly entriesOfHangs = new Set<string>();

  /** `isAccepted`: the baseline is likely to accept what this crash turns out to be. */
  constructor(
    private readonly viewOf: (surface: Surface) => View,
    private readonly isAccepted: (crash: Crash, entry: string | undefined) => boolean = () => false,
  ) {}

  /** Whether none of its sort has been added yet. */
  isNew(crash: Crash): boolean {
    const item = this.itemOf(crash);
    return item !== undefined && !this.attempts.has(item.key);
  }

  add(crash: Crash): void {
    const item = this.itemOf(crash);
    if (!item) return;
    const attempts = this.attempts.get(item.key) ?? { count: 0, passedOver: 0, isOpen: true };
    if (!attempts.isOpen || (attempts.count >= ATTEMPTS && ++attempts.passedOver < 2 ** attempts.count))
      return;
    this.attempts.set(item.key, { count: attempts.count + 1, passedOver: 0, isOpen: false });
    this.waiting.push(item);
  }

  /** Hangs are dear to examine, so they come late, or not yet. What is unlikely to fail the run comes last. */
  take(withHangs: boolean, withKnownCauses = true): QueuedCrash | undefined {
    const isFirst = ({ crash }: QueuedCrash) => !this.causes.has(crash.outcome.diagnosis.cause);
    // An entry that crashes in many ways must not keep the others waiting.
    const rank = (one: QueuedCrash) =>
      (one.isAccepted ? 1000 : 0) +
      (isHang(one) ? 100 : 0) +
      (one.wasCutShort ? 50 : 0) +
      (this.takenOfEntry.get(entryKey(one)) ?? 0) * 2 +
      (this.attempts.get(one.key)!.count - 1) * 4 +
      (one.crash.surface === 'public' && !isPrivate(one.entry ?? '') ? 0 : 3) +
      (isFirst(one) ? 0 : 10) +
      // The others take many runs to trace, and one away from any call is often the echo of another.
      (seemsSteady(one.crash) && !one.crash.program.watch?.check ? 0 : 3) +
      (one.entry === undefined ? 2 : 0);
    let best: QueuedCrash | undefined;
    for (const one of this.waiting)
      if (
        (withHangs || !isHang(one)) &&
        (withKnownCauses || isFirst(one)) &&
        (!best || rank(one) < rank(best))
      )
        best = one;
    return best && this.takeOut(best);
  }

  /** The stopped calls of entries of which none has been examined. */
  get firstHangs(): QueuedCrash[] {
    return this.waiting.filter((one) => isHang(one) && !this.entriesOfHangs.has(entryKey(one)));
  }

  takeOut(one: QueuedCrash): QueuedCrash {
    this.waiting.splice(this.waiting.indexOf(one), 1);
    this.running.add(one);
    this.takenOfEntry.set(entryKey(one), (this.takenOfEntry.get(entryKey(one)) ?? 0) + 1);
    this.causes.add(one.crash.outcome.diagnosis.cause);
    if (isHang(one)) this.entriesOfHangs.add(entryKey(one));
    return one;
  }

  /** Trials that were not made prove nothing, so it waits again, behind the others. */
  putBack(taken: QueuedCrash): void {
    this.running.delete(taken);
    this.attempts.get(taken.key)!.isOpen = true;
    this.waiting.push({ ...taken, wasCutShort: true });
  }

  /** The verdict decides whether another crash of this sort is worth a look. */
  close(taken: QueuedCrash, verdict: Verdict): void {
    const { key, sort } = taken;
    this.running.delete(taken);
    const attempts = this.attempts.get(key)!;
    const isOther = verdict.type === 'fault' && verdict.outcome.diagnosis.site !== sort;
    const isVague = verdict.type === 'note' && ['unconfirmed', 'sandbox'].includes(verdict.kind);
    const wasQuick = verdict.type === 'dismissed' && verdict.reason === 'finishes in time';
    const wasSlow =
      verdict.type === 'note'
        ? verdict.kind === 'slow'
        : verdict.type === 'dismissed' && verdict.reason === 'asked for too much';
    attempts.isOpen = isOther || isVague || wasQuick || wasSlow;
    // These did explain one instance, and a slow call is dear to examine.
    if (isOther || wasSlow) attempts.count += ATTEMPTS;
  }

  /** Undefined for the crash of an entry that this run does not answer for. */
  private itemOf(crash: Crash): QueuedCrash | undefined {
    const view = this.viewOf(crash.surface);
    const entry = likelyEntry(crash);
    if (entry !== undefined && !view.isFuzzed(entry)) return undefined;
    const sort = sortOf(crash, view);
    const isAccepted = this.isAccepted(crash, entry);
    const { site, touched } = crash.outcome.diagnosis;
    const key = JSON.stringify([crash.surface, entry, sort, sort === site ? touched : undefined]);
    return { crash, entry, sort, isAccepted, key };
  }
}
