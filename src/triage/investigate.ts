// From a death to a verdict: isolate, shrink, confirm.
import type { Misuse, Program } from '../program/program.js';
import { MEMORY_KINDS, type Bench, type Failure } from './bench.js';
import { confirm, scrutinise, type Scrutiny } from './confirm.js';
import { examineHang, judgeHang } from './hang.js';
import { isolate, sharpen, type Isolated } from './isolate.js';
import { minimise } from './minimise.js';
import { misuseByTrial } from './misuse-by-trial.js';
import { isAftermath, knownBy, settle } from './misuse.js';
import { underGuards } from './under-guards.js';
import { checkWiring } from './unwired.js';
import { blamedEntry, remark, type Fault, type Suspect, type Verdict } from './verdict.js';

export interface Inquiry extends Scrutiny {
  hasProbe: boolean;
  /** Whether this fault has been filed already. */
  isKnown(failure: Failure, entry: string): boolean;
  /** False when shrinking should stop where it is. */
  mayContinue: () => boolean;
}

/** While shrinking, a candidate that hangs is just one that does not fail in the same way. */
const SHRINKING_MS = 300;

/** The program keeps the misuse, since a replay has not learned the types that tell it. */
function ofMisuse(fault: Fault, misuse: Misuse | undefined, { grounds }: Bench): Fault {
  if (!misuse || !MEMORY_KINDS.includes(fault.failure.diagnosis.kind)) return fault;
  return {
    ...fault,
    program: { ...fault.program, misuse },
    failure: knownBy(misuse, fault.failure, grounds),
  };
}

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
  const hinted = isolated && !misuse && (await misuseByTrial(isolated, quick));
  if (isolated && hinted && isKnown(isolated, hinted)) return { type: 'known' };
  const small = isolated && (await sharpen(await smallest(isolated, quick, mayContinue), bench));
  misuse ??=
    small?.program === isolated?.program ? hinted || undefined : small && (await misuseByTrial(small, quick));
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

/** What a stored program does now. It is not shrunk again. */
export async function recheck(
  stored: { program: Program; kind: string; runs: number; function: string },
  bench: Bench,
  inquiry: Inquiry,
): Promise<Verdict> {
  const { program, kind, runs, function: entry } = stored;
  if (kind === 'hang') return judgeHang(program, bench, inquiry.hasProbe);
  for (let run = 0; run < runs; run++) {
    const failure = program.steps.length === 0 ? await bench.script(program) : await bench.attempt(program);
    if (failure?.death.limit === 'time') return judgeHang(program, bench, inquiry.hasProbe);
    const fault =
      failure && !failure.diagnosis.excuse ? await confirm({ program, failure }, bench, 1) : undefined;
    if (fault) return scrutinise(ofMisuse(fault, program.misuse, bench), bench, inquiry);
  }
  if (kind === 'unwired') return checkWiring(entry, program, bench);
  // What needs the layout of a fresh process shows only there.
  const failure = program.watch ? undefined : await bench.script(program);
  const fault =
    failure && !failure.diagnosis.excuse && !failure.death.limit
      ? await confirm({ program, failure }, bench, 1)
      : undefined;
  return fault && scrutinise(fault, bench, inquiry);
}
