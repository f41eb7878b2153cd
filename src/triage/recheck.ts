// Runs a stored program on tonight's binary.
import type { Program } from '../program/program.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { asScript, attempt } from './attempt.js';
import { confirm } from './confirm.js';
import { ruleOutFalseAlarms } from './false-alarms.js';
import { judgeHang } from './hang.js';
import { ofMisuse } from './misuse.js';
import { checkWiring } from './unwired.js';
import type { Verdict } from './verdict.js';
import type { TriageView } from './view.js';

/** What a stored program does now. It is not shrunk again. Undefined if it runs clean. */
export async function recheck(
  stored: { program: Program; kind: string; runs: number; function: string },
  reproducer: Reproducer,
  view: TriageView,
): Promise<Verdict | undefined> {
  const { program, kind, runs, function: entry } = stored;
  if (kind === 'hang') return judgeHang(program, reproducer, view);
  for (let run = 0; run < runs; run++) {
    const outcome =
      program.steps.length === 0 ? await asScript(reproducer, program) : await attempt(reproducer, program);
    if (outcome?.exit.limit === 'time') return judgeHang(program, reproducer, view);
    const fault =
      outcome && !outcome.diagnosis.excuse
        ? await confirm({ program, outcome }, reproducer, view, 1)
        : undefined;
    if (fault) return ruleOutFalseAlarms(ofMisuse(fault, program.misuse, view), reproducer, view);
  }
  if (kind === 'unwired') return checkWiring(entry, program, reproducer);
  // What needs the layout of a fresh process shows only there.
  const outcome = program.watch ? undefined : await asScript(reproducer, program);
  const fault =
    outcome && !outcome.diagnosis.excuse && !outcome.exit.limit
      ? await confirm({ program, outcome }, reproducer, view, 1)
      : undefined;
  return fault && ruleOutFalseAlarms(ofMisuse(fault, program.misuse, view), reproducer, view);
}
