import type { Call, Step } from './value.js';

export type { Access, Call, Step } from './value.js';

/** On which side of a block its guard page lies. */
export type Side = 'after' | 'before';

/** The checks that a program runs under. The printed script has none of them. */
export interface Watch {
  /** Guards the buffers that it passes. */
  bytes?: Side;
  /** Guards what the addon allocates. */
  heap?: Side;
  /** Blocks of this size end at the guard page itself, at the cost of their alignment. */
  exact?: number;
  /** Delays the callbacks of async work, by amounts that follow from this seed. */
  schedule?: number;
  /** Runs it under this tool of compute-sanitizer. */
  device?: 'memcheck' | 'racecheck' | 'initcheck';
  /** The `trial` of the check that runs it several times. */
  check?: string;
  /** That check passes over so many faults, which are known, and gives the next. */
  skip?: number;
}

/** Guards the ends of buffers and of heap blocks. */
export const GUARDED = { bytes: 'after', heap: 'after' } as const;

/** Ways to come by a bad pointer, which then faults at a different place each time. */
export const MISUSES = ['foreign object', 'unchecked status', 'empty buffer', 'raw address'] as const;

export type Misuse = (typeof MISUSES)[number];

/** When a worker thread is terminated. With `return` it ends by itself. */
export const WORKER_ENDS = ['return', 'idle', 'pending', 'busy', 'loading'] as const;

/** The worker threads that each load the addon and run a program's steps. */
export interface Workers {
  /** How many run at once, and how often that is done, one lot after the other. */
  count: number;
  rounds: number;
  end: (typeof WORKER_ENDS)[number];
  /** The main thread runs the steps too, before the workers and after them. */
  main?: true;
}

/** A user's own script, for a fault that its recorded calls do not show. */
export interface GivenScript {
  /** Where it lay, relative to the target. Its other modules and its files are looked for from there. */
  file: string;
  /** As CommonJS, which may `await`. */
  code: string;
  /** What it imports the target by. */
  imports: Record<string, ModuleFile>;
  /** Those that it was seen to call. It died in the last. */
  entries: string[];
}

export interface Program {
  steps: Step[];
  /** Runs in place of the steps, of which there are none. It needs a fresh Node, and cannot be shrunk. */
  script?: GivenScript;
  /** Runs the steps this many times, for faults that depend on timing. */
  repeat?: number;
  /** Ends with the results alive: by running out of work, by `process.exit`, or by terminating its worker thread. */
  ending?: 'return' | 'exit' | 'worker';
  /** For the ending `worker`. Without it there is one, which is terminated when it is idle. */
  workers?: Workers;
  /** Errors that are thrown later, from a timer or a callback, do not end it. */
  tolerant?: boolean;
  watch?: Watch;
  /** For a finding's program, what its fault is known by. */
  misuse?: Misuse;
}

export const callsOf = (program: Program): Call[] => program.steps.filter((step) => step.op === 'call');

/** The entry of its last call, which the calls before it prepare. */
export const focusOf = (program: Program | undefined): string | undefined =>
  program && callsOf(program).at(-1)?.entry;

export type Surface = 'native' | 'public';

export interface ModuleFile {
  /** Relative to the module set's root; empty when the root itself is what to `require`. */
  file: string;
  /** Needs `import()`, since it has top-level `await`. */
  awaits?: boolean;
}

/** What one process loads: a binary alone, or a package through its entry points. A program runs in one. */
export interface ModuleSet {
  surface: Surface;
  /** The absolute path of the binary, or of the package's folder. */
  root: string;
  modules: ModuleFile[];
  /** The config file, when it has code that a child must run. */
  config?: { file: string; setup: boolean };
}
