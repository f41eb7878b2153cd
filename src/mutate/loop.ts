// The order for a step loop, in which a child shares its time among many entries and learns as it goes.
import type { Program, Step } from '../program/program.js';
import { allCalls } from '../program/walk.js';
import type { Brief, Seed } from './slice.js';

/** One entry of a loop. Its seeds are its first templates. */
export interface Lane extends Brief {
  milliseconds: number;
  /** The share of its calls whose sizes and values may be any. */
  boldness: number;
  /** Its name says that it ends the use of its objects. */
  closes: boolean;
}

export interface Loop {
  seed: number;
  calls: number;
  /** Under `--calls`, what each call adds to the clock. */
  callMs?: number;
  /** As in a slice. */
  prologue?: Step[];
  guardsBytes: boolean;
  /** The share of the time for objects that are made and used under the heap's guards. */
  heapShare: number;
  /** Steps may be made in place, with no check of their own. */
  bursts: boolean;
  /** The target's exported numbers, which its errors may name. */
  constants: [string, number][];
  lanes: Lane[];
}

/** A lane's go with one template: a leading step, and then a burst. All of its calls follow from these numbers. */
export interface Turn {
  lane: number;
  template: number;
  /** The turn that made its objects, which may be itself, or `EACH_STEP`. */
  objects: number;
  /** What its random numbers start from. */
  draw: number;
  /** The turn whose leading step its burst starts from. Unless that is itself, it has only the burst. */
  leader: number;
  /** 1 if the objects that it makes have the heap's guards. */
  heap: number;
  /** The index of its first step. */
  first: number;
  /** The loop's clock as it began. */
  microseconds: number;
}

/** Each step of the turn makes its objects anew. */
export const EACH_STEP = 2 ** 30;

export const TURN_WORDS = 8;

export function writeTurn(words: Uint32Array, at: number, turn: Turn): void {
  words[at] = turn.lane;
  words[at + 1] = turn.template;
  words[at + 2] = turn.objects;
  words[at + 3] = turn.draw;
  words[at + 4] = turn.first;
  words[at + 5] = turn.microseconds;
  words[at + 6] = turn.leader;
  words[at + 7] = turn.heap;
}

export const readTurn = (words: Uint32Array, at: number): Turn => ({
  lane: words[at]!,
  template: words[at + 1]!,
  objects: words[at + 2]!,
  draw: words[at + 3]!,
  first: words[at + 4]!,
  microseconds: words[at + 5]!,
  leader: words[at + 6]!,
  heap: words[at + 7]!,
});

/** Whether later calls can use what its earlier steps leave, in a process that goes on. */
export const canBeTemplate = ({ steps, call }: Pick<Seed, 'steps' | 'call'>): boolean =>
  !call.self && steps.every(({ op }) => op === 'call' || op === 'let' || op === 'factory');

/** The entries that a loop can call, those of its lanes first. */
export function entryNamesOfLoop({ lanes, prologue = [] }: Loop): string[] {
  const programs: Program[] = lanes.flatMap(({ seeds }) => seeds);
  const calls = allCalls([...programs.flatMap(({ steps }) => steps), ...prologue]);
  return [...new Set([...lanes.map(({ focus }) => focus.entry.name), ...calls.map(({ entry }) => entry)])];
}
