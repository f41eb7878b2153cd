import type { ModuleSet, Program } from '../program/program.js';
import type { CrashOutcome } from '../protocol/outcome.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { UsageError } from '../support/usage-error.js';
import { confirm } from './confirm.js';
import { trySandbox } from './sandbox-trial.js';
import type { Fault } from './verdict.js';
import type { TriageView } from './view.js';

/** A target that dies as it loads is a finding. One that our limits or sandbox end cannot be fuzzed. */
export async function confirmLoadCrash(
  { root, modules }: ModuleSet,
  outcome: CrashOutcome | undefined,
  reproducer: Reproducer,
  view: TriageView,
  runs: number,
): Promise<Fault> {
  const last = modules.length - 1;
  const program: Program = {
    steps: last > 0 ? [{ op: 'let', id: 0, value: { kind: 'export', module: last, path: [] } }] : [],
  };
  const fault =
    outcome &&
    !outcome.diagnosis.excuse &&
    !outcome.exit.limit &&
    (await confirm({ program, outcome }, reproducer, view, runs));
  if (!fault) throw loadFailure(root, outcome);
  const { excuse, refused } = await trySandbox(fault, reproducer, view);
  if (excuse) throw loadFailure(root, { ...outcome, diagnosis: { ...outcome.diagnosis, excuse } });
  return { ...fault, refused };
}

export function loadFailure(path: string, outcome: CrashOutcome | undefined): UsageError {
  const { kind, message, excuse } = outcome?.diagnosis ?? { kind: 'exit', message: 'it ended' };
  const output = outcome?.exit.output.trim().split('\n').slice(-6).join('\n') ?? '';
  return new UsageError(
    `Cannot load ${path}: ${kind}: ${message}${excuse ? ` (${excuse})` : ''}.${output && `\n${output}`}`,
  );
}
