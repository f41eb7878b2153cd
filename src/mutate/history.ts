// What a loop has done, made again from the turns that its child noted.
import type { Program, Step } from '../program/program.js';
import { nextId, renumber } from '../program/walk.js';
import { EACH_STEP, readTurn, TURN_WORDS, type Loop, type Turn } from './loop.js';
import type { Generated } from './slice.js';
import { Templates, type News } from './templates.js';

/** A longer program would take too long to shrink. */
const MOST = { turns: 256, steps: 4096 };

export class History {
  private readonly templates: Templates;
  readonly turns: Turn[] = [];

  /** The words are the addon's to corrupt, so they count only as far as they make sense. */
  constructor(loop: Loop, words: Uint32Array) {
    this.templates = new Templates(loop);
    for (let at = 0; at + TURN_WORDS <= words.length; at += TURN_WORDS) {
      const turn = readTurn(words, at);
      const isInOrder = turn.first > (this.turns.at(-1)?.first ?? -1);
      const hasMaker = turn.objects === EACH_STEP || turn.objects <= this.turns.length;
      if (turn.lane >= loop.lanes.length || !isInOrder || !hasMaker || turn.leader > this.turns.length) break;
      this.turns.push(turn);
    }
  }

  /** Later turns build on these steps, as they did in the child. */
  learn(steps: (News & { index: number })[]): void {
    for (const step of steps) {
      const turn = this.turnAt(step.index);
      if (turn) this.templates.learn(turn, this.programAt(step.index), step);
    }
  }

  /** What each turn took, on a clock that stood at `endMs` when the loop ended. */
  durations(endMs: number): number[] {
    const starts = this.turns.map(({ microseconds }) => Math.min(endMs, microseconds / 1000));
    return starts.map((start, at) => Math.max(0, (starts[at + 1] ?? endMs) - start));
  }

  /** The turn that the step belongs to. */
  turnAt(index: number): Turn | undefined {
    return this.turns[this.numberAt(index)];
  }

  programAt(index: number): Generated {
    const turn = this.turnAt(index);
    if (!turn) return { program: { steps: [] }, focus: undefined };
    const leader = this.turns[turn.leader]!;
    const leading = this.templates.leading(leader, this.turns[leader.objects] ?? leader);
    const made = index > leader.first && leading.burst ? leading.burst.programAt(index) : leading;
    return leader === turn ? made : this.templates.onObjectsOf(this.turns[turn.objects] ?? turn, made.focus!);
  }

  /** Programs that stand alone and end with this step, each with more of what came before it. */
  leadingUpTo(index: number): Program[] {
    const end = this.numberAt(index);
    const last = this.turns[end];
    if (!last) return [];
    const hasObjects = last.objects !== EACH_STEP && this.templates.templateOf(last).steps.length > 0;
    const all = Array.from({ length: end + 1 }, (_, number) => number);
    const related = all.filter((number) => {
      const { objects, lane } = this.turns[number]!;
      return hasObjects ? objects === last.objects : lane === last.lane;
    });
    const stepsOf = (number: number, withBurst: boolean) => {
      const { first } = this.turns[number]!;
      const stop = number === end ? index + 1 : withBurst ? this.turns[number + 1]!.first : first + 1;
      return Array.from({ length: Math.min(stop - first, MOST.steps) }, (_, at) => first + at);
    };
    const ways = [
      related.slice(-MOST.turns).flatMap((number) => stepsOf(number, false)),
      related.slice(-MOST.turns).flatMap((number) => stepsOf(number, true)),
      all.slice(-MOST.turns).flatMap((number) => stepsOf(number, false)),
    ].map((indices) => indices.slice(-MOST.steps));
    return ways
      .filter((indices, at) => indices.length > 1 && (at === 0 || indices.length !== ways[0]!.length))
      .map((indices) => ({ ...this.joined(indices), watch: this.programAt(index).program.watch }));
  }

  /** The step after each other entry's last turn on its objects, the latest first. One of those may have readied them. */
  afterEachOther(index: number): Program[] {
    const own = this.turnAt(index);
    const earlier = this.turns.slice(0, this.numberAt(index));
    const others = earlier.filter(({ objects, lane }) => objects === own?.objects && lane !== own.lane);
    const lasts = [...new Map(others.map(({ lane, first }) => [lane, first])).values()];
    return lasts
      .sort((one, other) => other - one)
      .map((first) => ({ steps: this.joined([first, index]).steps }));
  }

  private joined(indices: number[]): Program {
    const steps: Step[] = [];
    /** For the turn that made them, by how much the ids of objects have moved. */
    const shifts = new Map<number, number>();
    let next = 0;
    for (const index of indices) {
      const { objects } = this.turnAt(index)!;
      const own = this.programAt(index).program.steps;
      const count = nextId(own, own.length - 1);
      const known = objects === EACH_STEP ? undefined : shifts.get(objects);
      const shift = known ?? next;
      shifts.set(objects, shift);
      if (known === undefined) next += count;
      const id = next++;
      const added = renumber(known === undefined ? own : own.slice(-1), (old) =>
        old < count ? old + shift : id,
      );
      steps.push(...added.map((step) => (step.op === 'call' ? { ...step, caught: true } : step)));
    }
    return { steps, tolerant: true };
  }

  private numberAt(index: number): number {
    let [low, high] = [-1, this.turns.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.turns[middle]!.first <= index) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}
