// Runs a stored program on tonight's binary.
import type { Program } from '../program/program.js';
import type { Bench } from '../executor/reproducer.js';
import { confirm, scrutinise } from './confirm.js';
import { judgeHang } from './hang.js';
import type { Inquiry } from './investigate.js';
import { ofMisuse } from './misuse.js';
import { checkWiring } from './unwired.js';
import type { Verdict } from './verdict.js';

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
  return fault && scrutinise(ofMisuse(fault, program.misuse, bench), bench, inquiry);
}
