// What a child's death amounts to, on the grounds that it ran on.
import { readDeviceReport, type DevicePlace } from '../checks/cuda/sanitizer-report.js';
import type { Death, Diagnosis } from '../protocol/exit-info.js';
import { diagnose } from './diagnose.js';
import { sanitizerRecord } from '../checks/sanitizer/check.js';
import type { Program } from '../program/program.js';
import type { Run } from '../executor/run.js';
import type { Venue } from '../executor/executor-config.js';
import { placeStray } from './wild-access.js';

export interface Failure {
  diagnosis: Diagnosis;
  death: Death;
  run: Run;
  /** Where in a kernel, as compute-sanitizer tells it. */
  devicePlace?: DevicePlace;
}

export interface Grounds {
  venue: Venue;
  isTarget: (module: string) => boolean;
  sandboxed: boolean;
  /** Set when children have a detector that no plain Node has, whatever a program asks for. */
  standing?: 'asan' | 'ubsan' | 'cuda';
  /** False for a program that calls what is deprecated. */
  mayRun?: (program: Program) => boolean;
  /** Known only where a search has learned the types of handles. */
  takesForeignHandle?: (program: Program) => boolean;
}

/** Faults that one stray pointer may cause, depending on what it happens to meet. */
export const MEMORY_KINDS = [
  'segfault',
  'bus-error',
  'buffer-overrun',
  'heap-overrun',
  'use-after-free',
  'double-free',
  'invalid-free',
  'heap-corruption',
];

/** What a program's `check` finds. */
export const CHECK_KINDS = ['leak', 'cuda-leak', 'uninitialised'];

export const isSameKind = (one: string, other: string): boolean =>
  one === other || (MEMORY_KINDS.includes(one) && MEMORY_KINDS.includes(other));

export function failureOf(run: Run, { isTarget, sandboxed }: Grounds): Failure | undefined {
  if (!run.death) return undefined;
  // A stuck child's record is the stack of a thread that is in the addon, the main one first.
  const stuck = run.samples.filter(
    ({ frames, facts }) => facts?.cudaKernel ?? frames.some(({ module }) => isTarget(module)),
  );
  const death =
    run.death.limit === 'time'
      ? { ...run.death, record: stuck.find(({ mainThread }) => mainThread) ?? stuck[0] }
      : run.death;
  const diagnosis = diagnose(death, { isTarget, sandboxed: sandboxed && !death.limit });
  const device = readDeviceReport(run.deviceReport ?? '');
  // A check repeats the calls and collects garbage, so where it stood at its verdict says nothing.
  const isCheck = CHECK_KINDS.includes(diagnosis.kind);
  const told: Death = { ...death, record: sanitizerRecord(death), phase: isCheck ? 'call' : death.phase };
  return {
    diagnosis: device ?? placeStray(diagnosis, told, isTarget),
    death: told,
    run,
    devicePlace: device?.place,
  };
}
