import type { Technique } from './techniques.js';

/** With its unit: `'500ms'`, `'90s'`, `'10m'`, `'8h'`. */
export type Duration = string;

/** The options as a user writes them. Numbers may come as strings, as they do from the command line. */
export interface UserOptions {
  /** How long to search. Default `'30s'`. */
  time?: Duration;
  /** Stop after this many calls instead. */
  calls?: number | string;
  /** Random by default. */
  seed?: number | string;
  /** Child processes at once. Default: the usable cores. */
  jobs?: number | string;
  /** The output folder. Default `'binding-fuzz-report'`. */
  out?: string;
  /** Fuzz only these entries. Others may still be called to make receivers and handles. */
  only?: string | string[];
  /** Never call these entries. */
  skip?: string | string[];
  /** For a package: its JavaScript API, the binary's own exports, or (the default) both. */
  surface?: 'public' | 'native' | 'both';
  /** Declaration files, in place of the package's own. */
  types?: string | string[];
  /** Call deprecated entries too. */
  includeDeprecated?: boolean;
  /** For each call; a number is in milliseconds. Default `'2s'`. */
  timeout?: Duration | number;
  /** For each child: `'512m'`, `'2g'` (the default). */
  memory?: string;
  /** The config file. Default: `binding-fuzz.config.{js,mjs,cjs,json}` in the working folder. */
  config?: string;
  /** Variables for the children: `NAME` or `NAME=VALUE`. */
  env?: string | string[];
  /** `false` runs the addon unconfined. */
  sandbox?: boolean;
  /** `false` uses plain child processes, and needs `sandbox: false`. */
  probe?: boolean;
  /** Print the log. */
  verbose?: boolean;
  /** Techniques to turn off. */
  without?: Technique | Technique[];
  /** Folders of sample inputs. */
  samples?: string | string[];
  /** More scripts to learn from, beside the package's README, examples and tests: files, folders or globs. */
  examples?: string | string[];
  /** The file of accepted findings, which do not fail the run. */
  baseline?: string;
  /** The folder that keeps what was learned between runs. */
  corpus?: string;
  /** Replay the corpus and the baseline, with no search. */
  corpusOnly?: boolean;
  /** Spend the budget on the code that has changed since this git commit. */
  since?: string;
  /** Which new findings fail the run: `'public'`, or kinds of finding. Default: all. */
  failOn?: string | string[];
  /** One part of a CI matrix: `'2/8'`. */
  shard?: string;
  /** The URL of the server whose queue shares out the work. */
  redis?: string;
  /** Keep scripts, messages and stacks out of the terminal and the step summary. */
  quiet?: boolean;
  /** C headers to read deprecations from. */
  deprecatedFrom?: string | string[];
  /** The index of the GPU to use. */
  gpu?: number | string;
  /** Device memory for each child. Default `'1g'`. */
  gpuMemory?: string;
  /** Stop when there is no usable GPU. */
  requireGpu?: boolean;
  /** Run under this tool of compute-sanitizer. */
  cudaSanitizer?: 'memcheck' | 'racecheck' | 'initcheck';
}
