// What a child's crash amounts to, on the grounds that it ran on.
import { readDeviceReport, type DevicePlace } from '../checks/cuda/sanitizer-report.js';
import type { ExitInfo, Diagnosis } from '../protocol/exit-info.js';
import { diagnose } from './diagnose.js';
import { sanitizerRecord } from '../checks/sanitizer/check.js';
import type { Program } from '../program/program.js';
import type { Run } from '../executor/run.js';
import type { LaunchSpec } from '../executor/executor-config.js';
import { placeWildAccess } from './wild-access.js';

export interface CrashOutcome {
  diagnosis: Diagnosis;
  exit: ExitInfo;
  run: Run;
  /** Where in a kernel, as compute-sanitizer tells it. */
  devicePlace?: DevicePlace;
}

export interface CrashContext {
  spec: LaunchSpec;
  isTarget: (module: string) => boolean;
  sandboxed: boolean;
  /** Set when children have a detector that no plain Node has, whatever a program asks for. */
  standing?: 'asan' | 'ubsan' | 'cuda';
  /** False for a program that calls what is deprecated. */
  mayRun?: (program: Program) => boolean;
  /** Known only where a search has learned the types of handles. */
  takesForeignHandle?: (program: Program) => boolean;
}

/** Faults that one wild pointer may cause, depending on what it happens to meet. */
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

export function outcomeOf(run: Run, { isTarget, sandboxed }: CrashContext): CrashOutcome | undefined {
  if (!run.exit) return undefined;
  // A stuck child's record is the stack of a thread that is in the addon, the main one first.
  const stuck = run.samples.filter(
    ({ frames, facts }) => facts?.cudaKernel ?? frames.some(({ module }) => isTarget(module)),
  );
  const exit =
    run.exit.limit === 'time'
      ? { ...run.exit, record: stuck.find(({ mainThread }) => mainThread) ?? stuck[0] }
      : run.exit;
  const diagnosis = diagnose(exit, { isTarget, sandboxed: sandboxed && !exit.limit });
  const device = readDeviceReport(run.deviceReport ?? '');
  // A check repeats the calls and collects garbage, so where it stood at its verdict says nothing.
  const isCheck = CHECK_KINDS.includes(diagnosis.kind);
  const told: ExitInfo = { ...exit, record: sanitizerRecord(exit), phase: isCheck ? 'call' : exit.phase };
  return {
    diagnosis: device ?? placeWildAccess(diagnosis, told, isTarget),
    exit: told,
    run,
    devicePlace: device?.place,
  };
}
