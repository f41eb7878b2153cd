// Makes the calls of generate/scalars.ts in a tight loop, and stops at the first that may be news.
import { rowAt, type Scalars } from '../generate/scalars.js';
import { PHASE, WORD } from '../protocol/journal-layout.js';
import { FAMILIES, familyOf } from '../program/family.js';
import type { Value } from '../program/value.js';
import { mix } from '../support/hash.js';
import { messageOf, refusalKey, resultCode } from './behaviour.js';
import { resolveKey } from './build.js';
import type { CallOutcome } from './caller.js';
import type { Callable } from './functions.js';
import type { StepRunner } from './step-runner.js';

const MOST_SEEN = 4096;

export class Burst {
  /** The last call of `run`, if the observer should see it. */
  outcome: CallOutcome | undefined;
  private readonly holder: unknown;
  private readonly callee: Callable;
  private readonly values: unknown[][];
  /** For each value, a hash of its position and family. */
  private readonly families: Int32Array[];
  private readonly args: unknown[];
  private readonly counter: number;
  private readonly slot: number;
  private readonly seen = new Set<number>();

  /** Throws where the entry is no longer there to call. */
  constructor(
    private readonly scalars: Scalars,
    private readonly seed: number,
    private readonly runner: StepRunner,
    private readonly words: Uint32Array,
    private readonly freshBlocks: Uint32Array,
  ) {
    const { holder, key, entry } = scalars.callAt(0);
    const build = (value: Value) => runner.build(value, { results: [], ended: false });
    const owner = build(holder) as Record<PropertyKey, unknown>;
    const callee = key === undefined ? owner : owner[resolveKey(owner, key)];
    if (typeof callee !== 'function') throw new TypeError('nothing to call');
    this.callee = callee as Callable;
    this.holder = key === undefined ? undefined : owner;
    this.values = scalars.tables.map((table) => table.map(build));
    this.families = scalars.tables.map((table, position) =>
      Int32Array.from(table, (value) => mix(position, FAMILIES.indexOf(familyOf(value)))),
    );
    this.args = this.values.map(() => undefined);
    this.slot = runner.caller.slotOf(entry);
    this.counter = WORD.counters + 2 * this.slot;
  }

  /** Runs the programs from `from`, at most up to `stop`. Gives the index of the next. */
  run(from: number, stop: number): number {
    const { words, values, families, args, callee, holder, seed, counter, freshBlocks } = this;
    const { caller, waiter } = this.runner;
    const blocksBefore = freshBlocks[0];
    this.outcome = undefined;
    words[WORD.entry] = this.slot;
    words[WORD.phase] = PHASE.call;
    let index = from;
    for (let lastKey = -1; index < stop && !this.outcome; index++) {
      let key = 0;
      for (let position = 0; position < args.length; position++) {
        const row = rowAt(seed, position, index);
        args[position] = values[position]![row];
        key ^= families[position]![row]!;
      }
      words[WORD.index] = index;
      words[WORD.beat]!++;
      words[counter]!++;
      caller.errno[0] = 0;
      let result: unknown;
      let threw = false;
      try {
        result = Reflect.apply(callee, holder, args);
        words[counter + 1]!++;
        key ^= resultCode(result);
      } catch (error) {
        [threw, result] = [true, error];
        key = refusalKey(messageOf(error));
      }
      const isNews = (key !== lastKey && this.isFirst(key)) || freshBlocks[0] !== blocksBefore;
      lastKey = key;
      if (isNews || waiter.pending[0] !== 0) this.keep(index, threw, result);
    }
    caller.calls += index - from;
    return index;
  }

  private isFirst(key: number): boolean {
    if (this.seen.has(key) || this.seen.size >= MOST_SEEN) return false;
    this.seen.add(key);
    return true;
  }

  private keep(index: number, threw: boolean, result: unknown): void {
    const call = this.scalars.callAt(index);
    const args = [...this.args];
    this.outcome = {
      call,
      args,
      receiver: this.holder,
      threw,
      result,
      gavePromise: false,
      settled: true,
      answer: undefined,
    };
  }
}
