// What a child tells the supervisor.
import type { Entry } from '../program/entry.js';
import type { Path } from '../program/places.js';
import type { Value } from '../program/value.js';
import type { ClassPlace } from './jobs.js';
import type { RecordedCall } from './recording.js';

/** A part of a call's result that later calls can take. */
export interface Product {
  /** Set when it came out through this argument, as from a C function, and not as the result. */
  argument?: number;
  path: string[];
  /** A class's name, or else the kind of value and its origin: `external from open()`. */
  type: string;
  /** The classes that it also is an instance of. */
  bases: string[];
  /** A number that may be a handle, or just a number. */
  doubtful?: boolean;
}

/** A program whose focus did something new. */
export interface Observation {
  type: 'observation';
  index: number;
  /** The behaviours that it was the first, or the shortest, to show. */
  keys: number[];
  /** Absent when it was accepted. */
  refusal?: string;
  trace?: string;
  /** The properties that were read from recording proxies. */
  reads: Path[];
  products: Product[];
  /** The members of products that no exported class has. */
  members: Entry[];
  /** Plain data that it gave or wrote into its arguments. */
  harvest: Value[];
  /** The arguments that name an earlier result, where that turned out to be a scalar or nothing. */
  scalars?: [position: number, value: Value][];
  gavePromise: boolean;
  calledBack: boolean;
  /** A callback that the program did not wait for was given a result after the call. */
  answeredLate?: boolean;
  /** The binary's function that it ran last. */
  native?: string;
  /** It reached blocks that nothing had reached. */
  newCode: boolean;
}

export interface Inspection {
  type: 'inspection';
  entries: Entry[];
  classes: ClassPlace[];
  /** The names of all other properties, to check declarations against. */
  properties: string[];
  /** Exported numbers and strings by name. */
  constants: [string, number | string][];
  /** The native functions that the package exports as they are, each by its binary and its name there. */
  reexported: [binary: string, name: string][];
  /** The libraries that came with the binaries. */
  libraries: string[];
  /** For each module: why it did not load, whether it needs `import()`, and whether it is an ES module. */
  modules: { error?: { message: string; code?: string }; awaits?: boolean; isEsm?: boolean }[];
  /** Loading started threads, which a fork would lose. */
  threaded: boolean;
  usesNodeApi: boolean;
  /** The limits that reflection met. */
  limits: string[];
}

/** The job could not be done. `setup`: the config file's code threw. */
export interface ChildError {
  type: 'error';
  during: 'confinement' | 'load' | 'setup' | 'work';
  message: string;
}

export type Message =
  | Observation
  | Inspection
  | RecordedCall
  /** A binary was loaded. */
  | { type: 'binary'; path: string }
  /** The focus's errors, and how often each came. */
  | { type: 'refusals'; lane?: number; counts: [string, number][] }
  /** The program reached blocks that nothing had reached, in whichever step, or else all that its job asked about. */
  | { type: 'owner'; index: number; blocks?: number[] }
  /** The step was accepted on objects that have had other calls, while none has been on new ones. */
  | { type: 'enabled'; index: number }
  | { type: 'slow'; index: number; milliseconds: number }
  /** Operands of the addon's comparisons, in hex. */
  | { type: 'comparisons'; lane?: number; pairs: [string, string][] }
  /** The entry got as far as CUDA, which has no GPU. */
  | { type: 'no-gpu'; entry: string }
  /** The entry has called CUDA. */
  | { type: 'reached-cuda'; entry: string }
  /** A call of the program gave what a read just past a heap block would. */
  | { type: 'suspect'; index: number }
  /** Each call of the entry leaves something allocated. */
  | { type: 'keeps'; entry: string }
  | { type: 'config'; config: unknown }
  | ChildError;
