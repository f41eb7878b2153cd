import type { Program } from '../program/program.js';
import type { Run } from '../executor/run.js';
import { UsageError } from '../support/usage-error.js';
import type { Bench } from '../executor/reproducer.js';
import { confirm } from './confirm.js';
import { failureOf, type Failure } from '../crash/outcome-of.js';
import type { Fault } from './verdict.js';

/** A target that dies as it loads is a finding. One that our limits or sandbox end cannot be fuzzed. */
export async function confirmLoadCrash(path: string, run: Run, bench: Bench, runs: number): Promise<Fault> {
  const { grounds } = bench;
  const failure = failureOf(run, grounds);
  const last = grounds.venue.realm.modules.length - 1;
  const program: Program = {
    steps: last > 0 ? [{ op: 'let', id: 0, value: { kind: 'export', module: last, path: [] } }] : [],
  };
  const fault =
    failure &&
    !failure.diagnosis.excuse &&
    !failure.death.limit &&
    (await confirm({ program, failure }, bench, runs));
  if (!fault) throw loadFailure(path, failure);
  return fault;
}

export function loadFailure(path: string, failure: Failure | undefined): UsageError {
  const { kind, message, excuse } = failure?.diagnosis ?? { kind: 'exit', message: 'it ended' };
  const output = failure?.death.output.trim().split('\n').slice(-6).join('\n') ?? '';
  return new UsageError(
    `Cannot load ${path}: ${kind}: ${message}${excuse ? ` (${excuse})` : ''}.${output && `\n${output}`}`,
  );
}
