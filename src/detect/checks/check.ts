import type { CrashReader } from '../crash/crash-context.js';
import type { Seed } from '../../mutate/slice.js';
import type { Program } from '../../program/program.js';
import type { CudaUse } from '../../protocol/cuda-settings.js';
import type { SanitizerName } from '../../target/sanitizer.js';

/** What this machine and this target allow. */
export interface Capabilities {
  probe: boolean;
  /** Only glibc's allocator can be hooked. */
  glibc: boolean;
  /** The sanitizer that the target was built with. */
  sanitizer?: SanitizerName;
  /** Set when the target uses CUDA. `tool` is the one of compute-sanitizer that the user asked for. */
  cuda?: { use: CudaUse; gpu: boolean; cupti: boolean; tool?: string };
}

/**
 * A way to see faults that do not crash by themselves. This is its half in the supervisor. Its half in the child,
 * if it has one, is the `child.ts` beside it, which exports a `StartWatcher` as `start`.
 */
export interface Check extends CrashReader {
  /** Also the name of its folder, and the `detector` that its verdicts give. */
  name: string;
  /** Why it cannot run, if it cannot. */
  unavailable(host: Capabilities): string | undefined;
  /** The key of a program's `watch` that asks for it. */
  guard?: 'bytes' | 'heap' | 'schedule';
  /** The value of a program's `watch.check` that asks for it. */
  trial?: string;
  /** The programs with which the stage of checks examines a kept seed. */
  programsFor?(seed: Seed): Program[];
  /** After a verdict with these facts: programs whose fault, if one has any, tells the same mistake better. */
  sharper?(program: Program, facts: Record<string, string>): Program[];
  /** After a verdict with these facts: a program that looks for what the verdict may hide. */
  further?(program: Program, facts: Record<string, string>): Program | undefined;
  /** The programs that ask for the other faults that this one has, whose order may change with the build. */
  variants?(program: Program): Program[];
  /** Its names among a report's `detectors`, where those are not just its own. */
  listedAs?(host: Capabilities): string[];
}

/** One that `--without` can turn off. */
export interface OptionalCheck<Name extends string> extends Check {
  name: Name;
  /** Checks run, and are listed, in this order. */
  order: number;
}

/** The checks that are on in a run. */
export interface ActiveChecks {
  host: Capabilities;
  checks: Check[];
}

export const needsProbe = ({ probe }: Capabilities): string | undefined =>
  probe ? undefined : 'it needs the probe';

/** An addon that only may use CUDA is an ordinary one on a machine without a GPU. */
export const isCudaRun = ({ cuda }: Capabilities): boolean =>
  cuda !== undefined && (cuda.gpu || cuda.use !== 'dlopen');
