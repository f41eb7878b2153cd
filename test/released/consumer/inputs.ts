// What a program written against release 0.1.0 may pass to the library.
import type { FuzzEvent, WorkerEvent } from './results.js';

type OneOrMore<Item> = Item | Item[];

type Technique =
  | 'signatures'
  | 'coverage'
  | 'guarded-arguments'
  | 'guarded-heap'
  | 'uninitialised'
  | 'leaks'
  | 'device-guards';

export interface UserOptions {
  time?: string;
  calls?: number | string;
  seed?: number | string;
  jobs?: number | string;
  out?: string;
  only?: OneOrMore<string>;
  skip?: OneOrMore<string>;
  surface?: 'public' | 'native' | 'both';
  types?: OneOrMore<string>;
  includeDeprecated?: boolean;
  timeout?: string | number;
  memory?: string;
  config?: string;
  env?: OneOrMore<string>;
  sandbox?: boolean;
  probe?: boolean;
  verbose?: boolean;
  without?: OneOrMore<Technique>;
  samples?: OneOrMore<string>;
  baseline?: string;
  corpus?: string;
  failOn?: OneOrMore<string>;
  shard?: string;
  redis?: string;
  quiet?: boolean;
  deprecatedFrom?: OneOrMore<string>;
  gpu?: number | string;
  gpuMemory?: string;
  requireGpu?: boolean;
  cudaSanitizer?: 'memcheck' | 'racecheck' | 'initcheck';
}

export type TargetOptions = UserOptions & { target?: string };

export type ReplayOptions = UserOptions & { against?: string };

export interface RunControl {
  onEvent?: (event: FuzzEvent) => void;
  signal?: AbortSignal;
}

export interface WorkControl {
  onEvent?: (event: WorkerEvent) => void;
  signal?: AbortSignal;
}

export interface AcceptOptions {
  baseline?: string;
  reason?: string;
  by?: 'finding' | 'cause';
  entries?: string[];
  prune?: boolean;
  cwd?: string;
}

export interface MergeOptions {
  failOn?: OneOrMore<string>;
}

export interface InitOptions {
  target?: string;
  quiet?: boolean;
  cwd?: string;
}

export interface EntryConfig {
  timeout?: string | number;
  unsafe?: boolean;
  receiver?: string;
  samples?: unknown[][];
  args?: unknown[];
}

export interface Config<Addon = unknown> extends Omit<UserOptions, 'config'> {
  target?: string;
  allow?: { read?: OneOrMore<string>; write?: OneOrMore<string> };
  deprecated?: string[] | Record<string, string>;
  setup?: (addon: Addon) => unknown;
  factories?: Record<string, (addon: Addon) => unknown>;
  entries?: Record<string, EntryConfig>;
}
