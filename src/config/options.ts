import type { Deprecation } from '../program/entry.js';
import type { Value } from '../program/value.js';

/** What the config file says of the entries that `pattern` matches, as plain data. */
export interface EntrySettings {
  pattern: string;
  timeoutMs?: number;
  /** Takes raw addresses by design: its memory faults are notes. */
  unsafe?: boolean;
  deprecated?: Deprecation;
  /** The factory that makes its receiver. */
  receiver?: string;
  /** Whole argument lists: the samples, and draws from the arbitraries. */
  samples: (Value | { kind: 'factory'; name: string })[][];
}

/** What `--without` can turn off. */
export const TECHNIQUES = [
  'signatures',
  'coverage',
  'guarded-arguments',
  'guarded-heap',
  'uninitialised',
  'leaks',
  'device-guards',
] as const;

export type Technique = (typeof TECHNIQUES)[number];

/** Every option, checked and with its default. Paths are absolute. */
export interface Options {
  target: string;
  timeMs: number;
  calls?: number;
  seed: number;
  jobs: number;
  out: string;
  only: string[];
  skip: string[];
  surface: 'public' | 'native' | 'both';
  types: string[];
  includeDeprecated: boolean;
  timeoutMs: number;
  memoryBytes: number;
  /** `NAME` or `NAME=VALUE`. */
  env: string[];
  sandbox: boolean;
  probe: boolean;
  verbose: boolean;
  without: Technique[];
  /** Folders of sample inputs. */
  samples: string[];
  baseline?: string;
  corpus?: string;
  /** `public`, or kinds of finding. Empty: every new finding fails the run. */
  failOn: string[];
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
  redis?: string;
  /** Keeps scripts, messages and stacks out of the terminal and the step summary. */
  quiet: boolean;
  /** C headers to read deprecations from. */
  deprecatedFrom: string[];
  /** The index of the GPU to use. */
  gpu?: number;
  gpuMemoryBytes: number;
  requireGpu: boolean;
  cudaSanitizer?: 'memcheck' | 'racecheck' | 'initcheck';
  /** Paths that the sandbox opens. */
  allow: { read: string[]; write: string[] };
  entries: EntrySettings[];
  /** The config file, and which code it has for children to run. */
  config?: { file: string; setup: boolean; factories: string[] };
}
