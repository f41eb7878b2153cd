import type { Program } from '../program/program.js';
import type { Run } from '../executor/run.js';
import { UsageError } from '../support/usage-error.js';
import type { Reproducer } from '../executor/reproducer.js';
import { confirm } from './confirm.js';
import { outcomeOf, type CrashOutcome } from '../crash/outcome-of.js';
import type { Fault } from './verdict.js';

/** A target that dies as it loads is a finding. One that our limits or sandbox end cannot be fuzzed. */
export async function confirmLoadCrash(
  path: string,
  run: Run,
  reproducer: Reproducer,
  runs: number,
): Promise<Fault> {
  const { context } = reproducer;
  const outcome = outcomeOf(run, context);
  const last = context.spec.moduleSet.modules.length - 1;
  const program: Program = {
    steps: last > 0 ? [{ op: 'let', id: 0, value: { kind: 'export', module: last, path: [] } }] : [],
  };
  const fault =
    outcome &&
    !outcome.diagnosis.excuse &&
    !outcome.exit.limit &&
    (await confirm({ program, outcome }, reproducer, runs));
  if (!fault) throw loadFailure(path, outcome);
  return fault;
}

export function loadFailure(path: string, outcome: CrashOutcome | undefined): UsageError {
  const { kind, message, excuse } = outcome?.diagnosis ?? { kind: 'exit', message: 'it ended' };
  const output = outcome?.exit.output.trim().split('\n').slice(-6).join('\n') ?? '';
  return new UsageError(
    `Cannot load ${path}: ${kind}: ${message}${excuse ? ` (${excuse})` : ''}.${output && `\n${output}`}`,
  );
}
