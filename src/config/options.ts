import type { SelectionOptions } from '../target/selection-options.js';
import type { Technique } from './techniques.js';

/** Every option, checked and with its default. Paths are absolute. */
export interface Options extends SelectionOptions {
  target: string;
  timeMs: number;
  calls?: number;
  seed: number;
  jobs: number;
  out: string;
  surface: 'public' | 'native' | 'both';
  types: string[];
  memoryBytes: number;
  /** `NAME` or `NAME=VALUE`. */
  env: string[];
  sandbox: boolean;
  probe: boolean;
  verbose: boolean;
  without: Technique[];
  /** Folders of sample inputs. */
  samples: string[];
  /** Files, folders and globs of more scripts to learn from. */
  examples: string[];
  baseline?: string;
  corpus?: string;
  corpusOnly?: boolean;
  /** A commit, as git names it. */
  since?: string;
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
}
