// A slice is an order for new programs of one entry. Program `index` follows from it alone.
import type { Entry } from '../program/entry.js';
import type { Family } from '../program/family.js';
import type { Path } from '../program/places.js';
import type { Call, Program, Step } from '../program/program.js';
import type { Signature, Slot } from '../program/shape.js';
import type { Value } from '../program/value.js';
import { allCalls, nextId, shiftIds } from '../program/walk.js';

/** A result of a program's steps that is of a known type. */
export interface Handle {
  id: number;
  path?: string[];
  type: string;
}

/** Steps that make a handle, which is the first of `handles`. */
export interface Recipe {
  steps: Step[];
  handles: Handle[];
}

/** A call that was accepted, to be made again on other handles of the types that it `needs`. */
export interface Move {
  call: Call;
  needs: Handle[];
  /** How likely it readies a handle for other calls, and how likely it ends a handle's use. */
  opens: number;
  closes: number;
}

/** What an error message suggests. */
export interface Advice {
  /** The argument that it speaks of. */
  position?: number;
  families: Family[];
  /** It asks for a generator function, or for an array of these. */
  generator?: true;
  elements?: Family;
  numbers: number[];
  words: string[];
}

/** Whether the error seems to name an option of an object. */
export const namesOption = (advice: Advice | undefined): boolean =>
  !!advice?.words.length && advice.families.includes('object');

/** A program that was kept: the steps before the focus, and the focus. */
export interface Seed extends Recipe {
  call: Call;
  accepted: boolean;
  weight: number;
  /** While it waits for the checks: it was the first to reach some code. */
  newCode?: boolean;
  refusal?: string;
  advice?: Advice;
  /** The last place that the addon asked about before it refused. */
  frontier?: Path;
}

export interface Focus {
  entry: Entry;
  params: Slot[];
  /** How many arguments it takes, where that is known. */
  arity?: number;
  givesPromise: boolean;
  callsBack: boolean;
  /** The types of handle that it is a member of. */
  receivers: string[];
}

/** Values to draw from. Bytes are in hex. */
export interface Dictionary {
  /** From fast-check. */
  pool: { numbers: number[]; strings: string[]; bigints: string[]; anything: Value[] };
  /** What the entry's own code, source and name point to. */
  numbers: number[];
  words: string[];
  tokens: string[];
  comparisons: [string, string][];
  /** Data that the target gave, and the user's samples. */
  data: Value[];
  /** Texts and files that the entry has accepted, and samples of their formats. Absent when formats are turned off. */
  documents?: Value[];
  /** Objects and functions that the target exports. */
  exports: Value[];
}

/** All that is known of one entry, frozen. */
export interface Brief {
  focus: Focus;
  seeds: Seed[];
  recipes: Record<string, Recipe[]>;
  moves: Move[];
  dictionary: Dictionary;
  /** Features of programs that are known to crash, or to be slow. */
  avoid: string[];
  /** A program that takes longer is reported. */
  slowMs: number;
  /** For entries that have deprecated overloads, which must not be called. */
  overloads: Record<string, { live: Signature[]; deprecated: Signature[] }>;
  /** The behaviours seen so far, each with the size of the smallest program that shows it. */
  known: [key: number, size: number][];
  /** So many are known that no more are wanted. */
  saturated: boolean;
}

export interface Slice extends Brief {
  seed: number;
  /** It runs the programs from `from` up to `count`, unless it has made `calls` or used `milliseconds` before. */
  from: number;
  count: number;
  calls: number;
  milliseconds?: number;
  /** Ends soon after it finds something new. */
  yields: boolean;
  /** Ends with a garbage collection. */
  collect: boolean;
  /** Its programs are made as if so many had come before, and so have less of what is dear. */
  headStart?: number;
  /** What its programs count on having been done once in their process, such as making a CUDA context current. */
  prologue?: Step[];
  /** Programs to run first, as they are. The last call of each is its focus. */
  fixed: Program[];
  /** `always`: each program has the heap's guards, and not only a share. */
  guards: { bytes: boolean; heap: boolean; always?: boolean };
}

export interface Generated {
  program: Program;
  /** The call that the slice is about. */
  focus: Call | undefined;
}

export function sizeOf({ steps }: Pick<Program, 'steps'>): number {
  let size = 0;
  for (const step of steps) size += 8 + (step.op === 'call' ? step.args.length : 0);
  return size;
}

export const hasAccepted = ({ seeds }: Brief): boolean => seeds.some(({ accepted }) => accepted);

export const programOf = ({ steps, call }: Seed): Program => ({ steps: [...steps, call] });

/** The program as a new process must run it. */
export const withPrologue = (prologue: Step[] | undefined, program: Program): Program =>
  prologue && program.steps.length > 0
    ? { ...program, steps: [...prologue, ...shiftIds(program.steps, nextId(prologue))] }
    : program;

/** The entries that a slice can call, its own first. */
export function entryNamesOf({ focus, fixed, seeds, recipes, moves, prologue = [] }: Slice): string[] {
  const steps = [...fixed, ...seeds, ...Object.values(recipes).flat()].flatMap((part) => part.steps);
  const calls = [...allCalls([...steps, ...prologue]), ...moves.map(({ call }) => call)];
  return [...new Set([focus.entry.name, ...calls.map(({ entry }) => entry)])];
}
