// From a death to a verdict: isolate, shrink, confirm.
import type { Misuse } from '../program/program.js';
import type { Bench } from '../executor/reproducer.js';
import type { Failure } from '../crash/outcome-of.js';
import { confirm, scrutinise, type Scrutiny } from './confirm.js';
import { examineHang } from './hang.js';
import { isolate, sharpen, type Isolated } from './isolate.js';
import { minimise } from './minimise.js';
import { misuseByTrial } from './misuse-by-trial.js';
import { isAftermath, knownBy, ofMisuse, settle } from './misuse.js';
import { underGuards } from './under-guards.js';
import { blamedEntry, remark, type Suspect, type Verdict } from './verdict.js';

export interface Inquiry extends Scrutiny {
  hasProbe: boolean;
  /** Whether this fault has been filed already. */
  isKnown(failure: Failure, entry: string): boolean;
  /** False when shrinking should stop where it is. */
  mayContinue: () => boolean;
}

/** While shrinking, a candidate that hangs is just one that does not fail in the same way. */
const SHRINKING_MS = 300;

function excused({ program, failure }: Isolated): Verdict {
  const { note = 'sandbox', message, excuse } = failure.diagnosis;
  return remark(note, `${message}: ${excuse}`, program, failure);
}

/** A small program may be one that guards can watch, where the large one was not. */
async function smallest(
  start: Isolated & { misuse?: Misuse },
  bench: Bench,
  mayContinue: () => boolean,
): Promise<Isolated> {
  const small = await minimise(start, bench, mayContinue);
  const caught = start.misuse || small.program === start.program ? small : await underGuards(small, bench);
  return caught === small ? small : minimise(caught, bench, mayContinue);
}

export async function investigate(suspect: Suspect, bench: Bench, inquiry: Inquiry): Promise<Verdict> {
  const { mayContinue } = inquiry;
  const { diagnosis, death } = suspect.failure;
  if (death.limit === 'time') return examineHang(suspect, bench, inquiry.hasProbe, mayContinue);
  if (diagnosis.excuse && diagnosis.note !== 'sandbox') return excused(suspect);

  const found = await isolate(suspect, bench, mayContinue);
  const quick = bench.withLimit(
    Math.min(bench.callMs, Math.max(SHRINKING_MS, 3 * (found?.failure.run.milliseconds ?? 0))),
  );
  const isolated = found && (await settle(found, quick));
  if (isolated && isAftermath(isolated.program, bench.grounds)) return { type: 'known' };
  let misuse = isolated?.misuse;
  const isKnown = (one: Isolated, by = misuse) =>
    inquiry.isKnown(knownBy(by, one.failure, bench.grounds), blamedEntry(one.program, one.failure));
  if (isolated && isKnown(isolated)) return { type: 'known' };
  // Asked before shrinking too, since that is dear and one such misuse shows at many sites.
  const hinted = isolated && !misuse ? await misuseByTrial(isolated, quick) : undefined;
  if (isolated && hinted && isKnown(isolated, hinted)) return { type: 'known' };
  const small = isolated && (await sharpen(await smallest(isolated, quick, mayContinue), bench));
  if (small && !misuse)
    misuse = small.program === isolated.program ? hinted : await misuseByTrial(small, quick);
  if (small && isKnown(small)) return { type: 'known' };
  const { excuse } = (small ?? suspect).failure.diagnosis;
  if (excuse) return excused(small ?? suspect);

  // The least that goes wrong in a forked child may be too little in a fresh one.
  let fault = small && (await confirm(small, bench, inquiry.runs));
  if (isolated && !fault && JSON.stringify(small?.program) !== JSON.stringify(isolated.program))
    fault = await confirm(isolated, bench, inquiry.runs);
  if (fault) return scrutinise(ofMisuse(fault, misuse, bench), bench, inquiry);
  const shown = small ?? suspect;
  return remark(
    'unconfirmed',
    `${diagnosis.kind}: ${diagnosis.message}. It did not recur in a fresh process.`,
    shown.program,
    shown.failure,
  );
}
