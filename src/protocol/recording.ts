// What the recorder is told, and what it tells.
import type { Slice } from '../mutate/slice.js';
import type { Call, ModuleFile, ModuleSet, Surface } from '../program/program.js';

/** Calls that a script may not make, since their entries are deprecated or skipped. */
export interface Forbidden {
  names: string[];
  /** The rest is for members that only a call reveals. These match an entry's name with `_` before it. */
  patterns: string[];
  sourceHashes: string[];
  /** Also the functions that say of themselves that they are deprecated. */
  marked: boolean;
  overloads: Slice['overloads'];
}

export interface RecordedSurface {
  moduleSet: ModuleSet;
  /** What the names of each module's entries start with. */
  prefixes: string[];
  forbidden?: Forbidden;
}

/** Sent before the call is made, so that it survives a crash, and again whenever more is known of it. */
export interface RecordedCall {
  type: 'recorded';
  surface: Surface;
  /** Its id counts the calls of one surface in one thread. */
  call: Call;
  /** It threw, rejected, or gave its callback an error. */
  failed: boolean;
}

/** Code to run under the recorder: a file, or a fragment of the docs. It is CommonJS, and may `await`. */
export interface UsageScript {
  /** The absolute path of the file that it comes from. */
  file: string;
  code: string;
}

export interface UsageJob {
  type: 'usage';
  /** They run in order, and see each other's undeclared variables. */
  scripts: UsageScript[];
  surfaces: RecordedSurface[];
  /** The target's path, and its entry points under the names that scripts import them by. The main one is first. */
  root: string;
  entryPoints: (ModuleFile & { name: string })[];
  /** No script or test starts after so long. */
  milliseconds: number;
  /** How long to wait at the end for the timers that the scripts have set. */
  timersMs: number;
}

/** The variable that tells the processes of a recorded command where their `RecordPlan` is. */
export const RECORD_PLAN = 'BINDING_FUZZ_RECORD';

export interface RecordPlan {
  surfaces: RecordedSurface[];
  /** Each thread writes its calls to a file here, a line of JSON each. */
  folder: string;
  /** The entry points that are ES modules, with the exports that hold entries. */
  esm: { url: string; names: string[] }[];
}
