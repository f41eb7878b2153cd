// Runs a stored program on tonight's binary.
import type { Program } from '../program/program.js';
import type { Reproducer } from '../executor/reproducer.js';
import { confirm, ruleOutFalseAlarms } from './confirm.js';
import { judgeHang } from './hang.js';
import type { Inquiry } from './investigate.js';
import { ofMisuse } from './misuse.js';
import { checkWiring } from './unwired.js';
import type { Verdict } from './verdict.js';

/** What a stored program does now. It is not shrunk again. */
export async function recheck(
  stored: { program: Program; kind: string; runs: number; function: string },
  reproducer: Reproducer,
  inquiry: Inquiry,
): Promise<Verdict> {
  const { program, kind, runs, function: entry } = stored;
  if (kind === 'hang') return judgeHang(program, reproducer, inquiry.hasProbe);
  for (let run = 0; run < runs; run++) {
    const outcome =
      program.steps.length === 0 ? await reproducer.script(program) : await reproducer.attempt(program);
    if (outcome?.exit.limit === 'time') return judgeHang(program, reproducer, inquiry.hasProbe);
    const fault =
      outcome && !outcome.diagnosis.excuse ? await confirm({ program, outcome }, reproducer, 1) : undefined;
    if (fault) return ruleOutFalseAlarms(ofMisuse(fault, program.misuse, reproducer), reproducer, inquiry);
  }
  if (kind === 'unwired') return checkWiring(entry, program, reproducer);
  // What needs the layout of a fresh process shows only there.
  const outcome = program.watch ? undefined : await reproducer.script(program);
  const fault =
    outcome && !outcome.diagnosis.excuse && !outcome.exit.limit
      ? await confirm({ program, outcome }, reproducer, 1)
      : undefined;
  return fault && ruleOutFalseAlarms(ofMisuse(fault, program.misuse, reproducer), reproducer, inquiry);
}
