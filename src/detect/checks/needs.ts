// Compares the checks that a program asks for with those that a run has.
import type { Program } from '../../program/program.js';
import { VIEWS } from '../../program/value.js';
import { contentsOf } from '../../program/walk.js';
import type { ActiveChecks, Check } from './check.js';
import { CHECKS } from './registry.js';

/** The guards that a program runs under, the dearest last. */
export const guardsOf = ({ watch }: Program): Check[] =>
  CHECKS.filter(({ guard }) => guard && watch?.[guard]);

/** AddressSanitizer sees what a guarded heap would. */
const isOn = (check: Check, { checks, host }: ActiveChecks) =>
  checks.includes(check) || (check.guard === 'heap' && host.sanitizer === 'asan');

/** What this run lacks, and without which the program's fault would pass for fixed. */
export function missingDetector(
  { program, kind }: { program: Program; kind: string },
  active: ActiveChecks & { secrets?: { missingFor(program: Program): string | undefined } },
): string | undefined {
  const variable = active.secrets?.missingFor(program);
  if (variable) return `a value for --env ${variable}`;
  for (const value of contentsOf(program.steps).values)
    if (value.kind === 'bytes' && !VIEWS.includes(value.view)) return `a Node with ${value.view}`;
  if (kind.startsWith('cuda-')) return active.host.cuda?.gpu ? undefined : 'a GPU';
  const trial = program.watch?.check;
  const trials = CHECKS.filter((check) => trial !== undefined && check.trial === trial);
  // A later release may have stored the program.
  if (trial !== undefined && trials.length === 0) return `the ${trial} detector`;
  const missing = [...guardsOf(program), ...trials].find((check) => !isOn(check, active));
  return missing && `the ${missing.name} detector`;
}

/** A guard that was off had no part in the fault, so a replay must not ask for it. */
export function withoutIdleGuards(program: Program, active: ActiveChecks): Program {
  if (!program.watch) return program;
  const watch = { ...program.watch };
  for (const check of CHECKS) if (check.guard && !isOn(check, active)) delete watch[check.guard];
  return { ...program, watch };
}
