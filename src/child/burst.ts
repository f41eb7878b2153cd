// Runs the mutants of a burst in a tight loop. The arguments are built once, and then changed in place.
import { BURST_CAPACITY, type Burst, type Varied } from '../mutate/burst.js';
import { PHASE, WORD } from '../protocol/journal-layout.js';
import type { Call } from '../program/program.js';
import type { Value } from '../program/value.js';
import { follow, resolveKey, type Scope } from './build.js';
import { bufferOf } from './bytes.js';
import { invoke, type CallOutcome } from './caller.js';
import type { StepRunner } from './step-runner.js';

type Holder = Record<PropertyKey, unknown>;
type Ref = Value & { kind: 'ref' };

/** A burst that is refused so often in a row would only go on making errors, which are dear. */
const MOST_REFUSALS = 12;

class ReadyCall {
  readonly args: unknown[];
  holder: Holder;
  /** The holder and the arguments that an earlier call of the burst makes anew each time. */
  readonly holderRef: Ref | undefined;
  readonly refs: { position: number; ref: Ref }[];
  readonly key: string | symbol | undefined;

  constructor(
    readonly call: Call,
    readonly slot: number,
    build: (value: Value, position: number) => unknown,
    firstId: number,
  ) {
    const isRemade = (value: Value): value is Ref => value.kind === 'ref' && value.id >= firstId;
    this.args = call.args.map(build);
    this.holder = build(call.holder, -1) as Holder;
    this.holderRef = isRemade(call.holder) ? call.holder : undefined;
    this.refs = call.args.flatMap((ref, position) => (isRemade(ref) ? { position, ref } : []));
    this.key = call.key === undefined ? undefined : resolveKey(this.holder, call.key);
  }
}

/** A leaf among the built arguments. */
class Site {
  readonly parent: Holder;
  readonly key: string | number;
  readonly built: unknown;
  /** A buffer's own memory, and for one whose length may change, a long buffer whose end its mutants take. */
  readonly memory: Uint8Array | undefined;
  readonly long: Uint8Array | undefined;

  constructor(
    readonly leaf: Varied,
    args: unknown[],
    build: (value: Value, position: number) => unknown,
  ) {
    const { spot, value, isFree, original } = leaf;
    this.parent = follow(args, spot.slice(0, -1).map(String)) as Holder;
    this.key = spot.at(-1)!;
    this.built = this.parent[this.key];
    if (value.kind !== 'bytes') return;
    const offset = (this.built as { byteOffset?: number }).byteOffset;
    this.memory = new Uint8Array(bufferOf(this.built), offset, original.length);
    if (isFree) this.long = build({ ...value, length: BURST_CAPACITY, fill: '' }, spot[0]) as Uint8Array;
  }
}

export class BurstRunner {
  /** The last call of `run`, if it reached new code. */
  discovery: CallOutcome | undefined;
  /** No more of its mutants are worth running. */
  isOver = false;
  private readonly calls: ReadyCall[];
  private readonly sites: Site[];
  private readonly buffers: Site[];
  private refusals = 0;
  private result: unknown;

  /** The scope is that of the burst's program, which has just run. Undefined if an earlier step of that gave nothing. */
  static open(...parts: ConstructorParameters<typeof BurstRunner>): BurstRunner | undefined {
    try {
      return new BurstRunner(...parts);
    } catch {
      return undefined;
    }
  }

  constructor(
    private readonly burst: Burst,
    private readonly runner: StepRunner,
    private scope: Scope,
    private readonly words: Uint32Array,
    private readonly freshBlocks: Uint32Array,
  ) {
    const { caller } = runner;
    const build = (value: Value, position: number) => {
      caller.position = position;
      return runner.build(value, scope);
    };
    const firstId = burst.calls[0]!.id;
    this.calls = burst.calls.map((call) => new ReadyCall(call, caller.slotOf(call.entry), build, firstId));
    this.sites = burst.leaves.map((leaf) => new Site(leaf, this.calls[leaf.call]!.args, build));
    this.buffers = this.sites.filter(({ memory }) => memory);
  }

  /** Goes on later, with the objects of this scope. False if one is missing there. */
  resume(scope: Scope): boolean {
    const { runner } = this;
    try {
      for (const ready of this.scope === scope ? [] : this.calls) {
        ready.holder = runner.build(ready.call.holder, scope) as Holder;
        for (const [at, arg] of ready.call.args.entries())
          if (arg.kind === 'ref') ready.args[at] = runner.build(arg, scope);
      }
    } catch {
      return false;
    }
    this.scope = scope;
    this.refusals = 0;
    return true;
  }

  /** Runs the mutants from `from`, at most up to `stop`. Gives the index of the next. */
  run(from: number, stop: number): number {
    const { burst, words, sites, buffers, freshBlocks } = this;
    const { pending } = this.runner.waiter;
    const blocksBefore = freshBlocks[0];
    this.discovery = undefined;
    words[WORD.phase] = PHASE.call;
    let index = from;
    while (index < stop && !this.isOver && !this.discovery) {
      const site = sites[burst.draw(index)];
      // The addon may have written into any of them, or detached it.
      for (let at = 0; at < buffers.length; at++) {
        const { memory, long, leaf } = buffers[at]!;
        if (memory!.length === 0 || long?.length === 0) return ((this.isOver = true), index);
        memory!.set(leaf.original);
      }
      if (site) site.parent[site.key] = this.valueFor(site);
      words[WORD.index] = index++;
      const threw = this.makeCalls();
      if (freshBlocks[0] !== blocksBefore) this.discovery = this.outcomeOf(threw);
      if (site) site.parent[site.key] = site.built;
      this.refusals = threw && !site?.leaf.mutateDocument ? this.refusals + 1 : 0;
      // Work that is under way would see its buffers change.
      this.isOver = this.refusals >= (site ? MOST_REFUSALS : 1) || pending[0] !== 0;
    }
    return index;
  }

  private valueFor({ memory, long, built }: Site): unknown {
    const { bytes, length } = this.burst.mutant;
    if (!memory) return this.burst.scalar;
    const target = long ? long.subarray(BURST_CAPACITY - length) : memory;
    // A short loop is faster than making a view to copy from.
    if (length > 64) target.set(this.burst.mutant.content);
    else for (let at = 0; at < length; at++) target[at] = bytes[at]!;
    return long ? target : built;
  }

  /** True if the last call was refused, or was not reached. */
  private makeCalls(): boolean {
    const { calls, words, scope, runner } = this;
    const { caller } = runner;
    let threw = false;
    for (let at = 0; at < calls.length; at++) {
      const ready = calls[at]!;
      const { call, args, refs, slot } = ready;
      try {
        if (ready.holderRef) ready.holder = runner.build(ready.holderRef, scope) as Holder;
        for (let next = 0; next < refs.length; next++)
          args[refs[next]!.position] = runner.build(refs[next]!.ref, scope);
        const { holder, key } = ready;
        const callee =
          key === undefined || call.access === 'get' || call.access === 'set' ? holder : holder[key];
        words[WORD.entry] = slot;
        words[WORD.beat]!++;
        words[WORD.counters + 2 * slot]!++;
        caller.calls++;
        scope.results[call.id] = this.result = invoke(
          call,
          callee,
          key,
          key === undefined ? undefined : holder,
          args,
        );
        words[WORD.counters + 2 * slot + 1]!++;
        threw = false;
      } catch (error) {
        this.result = error;
        scope.results[call.id] = undefined;
        threw = true;
        if (!call.caught) break;
      }
    }
    return threw;
  }

  private outcomeOf(threw: boolean): CallOutcome {
    const { call, args, holder: receiver } = this.calls.at(-1)!;
    const { result } = this;
    return {
      call,
      args: [...args],
      receiver,
      threw,
      result,
      gavePromise: false,
      settled: true,
      answer: undefined,
    };
  }
}
