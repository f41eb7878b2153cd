// What the supervisor tells a child.
import type { Loop } from '../mutate/loop.js';
import type { Slice } from '../mutate/slice.js';
import type { ModuleSet, Program } from '../program/program.js';
import type { Key } from '../program/value.js';
import type { CudaSettings } from './cuda-settings.js';
import type { Policy } from './policy.js';
import type { UsageJob } from './recording.js';

/** `muted-script`: the addon's functions do nothing. `plain-script`: the probe only confines, and hooks nothing. */
export type ScriptMode = 'script' | 'muted-script' | 'plain-script';

/** How a child that `standsIn` tells of each refusal. native/sandbox/stand_ins.cc writes it. */
export const refusalsIn = (output: string): string[] =>
  Array.from(output.matchAll(/^binding-fuzz stood in for (.*)$/gm), ([, refused]) => refused!);

export interface BlocksWatch {
  /** The job ends with the first program that reaches all of these. */
  blocks?: number[];
  /** New blocks are reported, as in the search. */
  covers?: true;
}

/** `standsIn` is for a trial: what the sandbox refuses the addon seems to succeed. */
export type Job = { names: string[]; standsIn?: boolean } & (
  | { type: 'config'; file: string; seed: number }
  /** `avoid` holds the properties whose reading has ended an earlier try. `prefixes` start each module's names. */
  | { type: 'inspect'; avoid: number[]; prefixes: string[] }
  /** The target is only loaded and cleaned up, with coverage from its initialiser on. */
  | { type: 'load' }
  | { type: 'slice'; slice: Slice }
  | { type: 'loop'; loop: Loop }
  | UsageJob
  /** The last call of each is traced. After `milliseconds` no further one is begun. */
  | ({ type: 'programs'; programs: Program[]; milliseconds?: number } & BlocksWatch)
  /** The process runs a printed script, and the child only watches. With `lastsMs` it is ended then, and not when it is idle. */
  | { type: 'script'; mode: ScriptMode; lastsMs?: number }
);

/** An exported class, so that its instances are known by the name that its entries have. */
export interface ClassPlace {
  name: string;
  module: number;
  path: Key[];
}

export interface Launch {
  /** The probe's path. */
  probe?: string;
  /** `launcher`: it has begun, and the probe must finish. A policy: each forked child applies it to itself. */
  confinement: 'none' | 'launcher' | Policy;
  moduleSet: ModuleSet;
  classes: ClassPlace[];
  /** The techniques of the search that are on, and the checks, by name. */
  techniques: string[];
  checks: string[];
  /** Set when there is a coverage file at COVERAGE_FD: this child's part of it. */
  coverageSlot?: number;
  cuda?: CudaSettings;
  /** For a fork server, whether it loads the target before it forks. */
  preload?: boolean;
  /** Absent for a fork server. */
  job?: Job;
}
