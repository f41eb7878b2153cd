// From a death to a verdict: isolate, shrink, confirm.
import type { Program } from '../program/program.js';
import type { Bench } from './bench.js';
import { confirm, scrutinise, type Scrutiny } from './confirm.js';
import { examineHang, judgeHang } from './hang.js';
import { isolate, sharpen } from './isolate.js';
import { minimise } from './minimise.js';
import { checkWiring } from './unwired.js';
import { remark, type Suspect, type Verdict } from './verdict.js';

export interface Inquiry extends Scrutiny {
  hasProbe: boolean;
  /** False when shrinking should stop where it is. */
  mayContinue: () => boolean;
}

/** While shrinking, a candidate that hangs is just one that does not fail in the same way. */
const SHRINKING_MS = 300;

export async function investigate(suspect: Suspect, bench: Bench, inquiry: Inquiry): Promise<Verdict> {
  const { mayContinue } = inquiry;
  const { diagnosis, death } = suspect.failure;
  if (death.limit === 'time') return examineHang(suspect, bench, inquiry.hasProbe, mayContinue);
  const excused = (program: Program) =>
    remark(
      diagnosis.note ?? 'sandbox',
      `${diagnosis.message}: ${diagnosis.excuse}`,
      program,
      suspect.failure,
    );
  if (diagnosis.excuse && diagnosis.note !== 'sandbox') return excused(suspect.program);

  const isolated = await isolate(suspect, bench, mayContinue);
  const limitMs = Math.min(
    bench.callMs,
    Math.max(SHRINKING_MS, 3 * (isolated?.failure.run.milliseconds ?? 0)),
  );
  const small =
    isolated && (await sharpen(await minimise(isolated, bench.withLimit(limitMs), mayContinue), bench));
  if (small?.failure.diagnosis.excuse ?? (!small && diagnosis.excuse))
    return excused(small?.program ?? suspect.program);

  // The least that goes wrong in a forked child may be too little in a fresh one.
  let fault = small && (await confirm(small, bench, inquiry.runs));
  if (isolated && !fault && JSON.stringify(small?.program) !== JSON.stringify(isolated.program))
    fault = await confirm(isolated, bench, inquiry.runs);
  if (fault) return scrutinise(fault, bench, inquiry);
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
  {
    program,
    kind,
    runs,
    function: entry,
  }: { program: Program; kind: string; runs: number; function: string },
  bench: Bench,
  inquiry: Inquiry,
): Promise<Verdict> {
  if (kind === 'hang') return judgeHang(program, bench, inquiry.hasProbe);
  for (let run = 0; run < runs; run++) {
    const failure = program.steps.length === 0 ? await bench.script(program) : await bench.attempt(program);
    if (failure?.death.limit === 'time') return judgeHang(program, bench, inquiry.hasProbe);
    const fault =
      failure && !failure.diagnosis.excuse ? await confirm({ program, failure }, bench, 1) : undefined;
    if (fault) return scrutinise(fault, bench, inquiry);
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
