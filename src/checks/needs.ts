// Compares the detectors that a program asks for with those that a run has.
import type { Technique } from '../config/options.js';
import type { Program } from '../program/program.js';
import { omit } from '../support/omit.js';
import type { Session } from '../executor/session.js';

/** AddressSanitizer sees what the guarded heap would. */
const isOn = (technique: Technique, { executorConfig, sanitizer }: Session) =>
  executorConfig.techniques.includes(technique) || (technique === 'guarded-heap' && sanitizer === 'asan');

/** What this run lacks, and without which the program's fault would pass for fixed. */
export function missingDetector(
  { program: { watch }, kind }: { program: Program; kind: string },
  session: Session,
): string | undefined {
  if (kind.startsWith('cuda-')) return session.executorConfig.cuda?.gpu ? undefined : 'a GPU';
  const needs: [Technique, unknown][] = [
    ['guarded-arguments', watch?.bytes],
    ['guarded-heap', watch?.heap],
    ['uninitialised', watch?.check === 'uninitialised'],
    ['leaks', watch?.check === 'leak'],
  ];
  const [missing] = needs.find(([technique, isNeeded]) => isNeeded && !isOn(technique, session)) ?? [];
  return missing && `the ${missing} detector`;
}

/** A guard that was off had no part in the fault, so a replay must not ask for it. */
export function withoutIdleGuards(program: Program, session: Session): Program {
  let { watch } = program;
  if (!watch) return program;
  if (!isOn('guarded-arguments', session)) watch = omit(watch, 'bytes');
  if (!isOn('guarded-heap', session)) watch = omit(watch, 'heap');
  return { ...program, watch };
}
