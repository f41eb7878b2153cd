import type { CrashContext } from '../detect/crash/crash-context.js';
import type { Call, Program } from '../program/program.js';
import type { CrashOutcome } from '../protocol/outcome.js';

/** All that triage knows of the target and of the run so far. It can change none of it. */
export interface TriageView extends Pick<CrashContext, 'isTarget' | 'processDetector'> {
  hasProbe: boolean;
  sandboxed: boolean;
  /** Without it, the addon's functions cannot be muted for a control run. */
  usesNodeApi: boolean;
  /** False for an entry whose crashes this run does not report, as one that `--only` leaves out. */
  isFuzzed(entry: string): boolean;
  isNative(entry: string): boolean;
  isUnsafe(entry: string): boolean;
  /** False for a program that calls what is deprecated or skipped. */
  mayRun(program: Program): boolean;
  /** The calls that seem to pass a handle of the wrong type. That is a guess, made partly from names. */
  foreignCallsIn(program: Program): Call[];
  /** Whether a finding has this cause already. */
  isKnownCause(outcome: CrashOutcome): boolean;
  /** The id of the finding that already tells this crash of `entry` as well as a new one could. */
  findingOf(outcome: CrashOutcome, entry: string): string | undefined;
}

/** How much work one crash is worth. */
export interface Effort {
  /** How often to run the script of a new cause that may not fail every time. */
  runs: number;
  /** More crashes wait than there is time for, so each gets little shrinking, and each site one fresh Node. */
  isHurried: boolean;
  /** A crash that does not recur at once is to wait behind those that do. */
  isGlance?: boolean;
  /** There is time to learn whether a call that was asked for too much would have ended within its limit. */
  waitsForSlow: boolean;
  /** False when shrinking should stop where it is. */
  mayContinue: () => boolean;
}
