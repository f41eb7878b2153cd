// Makes one call, and leaves word of it in the journal first.
import { isNativeError, isPromise } from 'node:util/types';
import { MOST_NAMES, PHASE, WORD } from '../protocol/journal-layout.js';
import type { JournalWriter } from '../protocol/journal-writer.js';
import type { Probe } from '../protocol/probe.js';
import type { Call } from '../program/program.js';
import type { Value } from '../program/value.js';
import { messageOf } from './behaviour.js';
import { resolveKey, withLength, type Scope } from './build.js';
import { isNative, type Callable } from './functions.js';
import type { Watcher } from '../protocol/watcher.js';

/** Apart from the outcome, since a callback that the addon keeps must not keep the call's values alive. */
interface Reply {
  slot: number;
  /** What the first callback to be called was given. */
  first?: 'error' | 'result';
  message?: string;
  /** No callback had been called when the call returned. */
  isLate?: boolean;
  /** The job in whose counters the call stands as accepted. */
  acceptedIn?: number;
}

/** How a call ended. For async work it changes when that ends. */
export interface CallOutcome {
  call: Call;
  args: unknown[];
  receiver: unknown;
  threw: boolean;
  /** Or the error. */
  result: unknown;
  gavePromise: boolean;
  settled: boolean;
  /** What the `done` callback was given. */
  answer: unknown[] | undefined;
  /** Set if it was given a callback, be that `done` or another. */
  reply?: Reply;
}

/** For an accessor, `callee` is the object that has it. */
export function invoke(
  call: Call,
  callee: unknown,
  key: PropertyKey | undefined,
  self: unknown,
  args: unknown[],
): unknown {
  if (call.access === 'call') return Reflect.apply(callee as Callable, self, args);
  if (call.access === 'new') return Reflect.construct(callee as Callable, args);
  if (call.access === 'get') return Reflect.get(callee as object, key!, self);
  if (Reflect.set(callee as object, key!, args[0], self) || call.self) return undefined;
  throw new TypeError('it is read-only');
}

export class Caller {
  /** Promises that have not settled yet. */
  unsettled = 0;
  calls = 0;
  /** The call to trace, and whether its arguments are known to go straight to the binary. */
  traced: Call | undefined;
  positional = false;
  /** The trace also says which code asked, which is too dear for the search. */
  tracesCallers = false;
  /** Which argument is being built. */
  position = 0;
  private job = 0;
  private slots = new Map<string, number>();

  constructor(
    private readonly journal: JournalWriter,
    private readonly probe: Probe | undefined,
    private readonly build: (value: Value, scope: Scope) => unknown,
    private readonly watchers: Watcher[],
    private readonly wake: () => void,
  ) {}

  /** `names` are the entries that the job's counters are for. */
  begin(names: string[]): void {
    this.calls = 0;
    this.job++;
    this.slots = new Map(names.slice(0, MOST_NAMES - 1).map((name, slot) => [name, slot]));
  }

  slotOf(entry: string): number {
    return this.slots.get(entry) ?? MOST_NAMES - 1;
  }

  /** Throws only when the call could not be put together. */
  call(call: Call, scope: Scope): CallOutcome {
    const { build, journal } = this;
    const { words } = journal;
    const outcome: CallOutcome = {
      call,
      args: [],
      receiver: undefined,
      threw: false,
      result: undefined,
      gavePromise: false,
      settled: true,
      answer: undefined,
    };
    const slot = this.slotOf(call.entry);
    const outerEntry = words[WORD.entry]!;
    const outerPhase = words[WORD.phase]!;
    if (call.wait === 'callback') scope.done = this.doneFor(outcome, (outcome.reply = { slot }));
    const holder = build(call.holder, scope) as Record<PropertyKey, unknown>;
    const key = call.key === undefined ? undefined : resolveKey(holder, call.key);
    const isAccessor = call.access === 'get' || call.access === 'set';
    const callee = isAccessor || key === undefined ? holder : holder[key];
    if (isAccessor ? callee === undefined || callee === null : typeof callee !== 'function')
      throw new TypeError('nothing to call');
    this.position = -1;
    const self = call.self ? build(call.self, scope) : key === undefined ? undefined : holder;
    const { args } = outcome;
    outcome.receiver = self;
    for (this.position = 0; this.position < call.args.length; this.position++) {
      const value = call.args[this.position]!;
      const built = build(value, scope);
      args.push(
        value.kind === 'callback' && !value.generator && !value.configured
          ? withLength(this.listenTo(built as () => unknown, (outcome.reply ??= { slot })), value.arity)
          : built,
      );
    }

    this.calls++;
    words[WORD.entry] = slot;
    words[WORD.phase] = PHASE.call;
    words[WORD.beat]!++;
    words[WORD.counters + 2 * slot]!++;
    journal.flush?.();
    const isTraced = call === this.traced;
    if (isTraced)
      this.probe?.beginTrace(
        args,
        this.positional || (!isAccessor && isNative(callee as Callable)),
        this.tracesCallers,
      );
    try {
      outcome.result = invoke(call, callee, key, self, args);
    } catch (error) {
      outcome.threw = true;
      outcome.result = error;
    }
    if (isTraced) this.probe?.endTrace();
    if (outcome.reply) outcome.reply.isLate = !outcome.reply.first;
    for (const watcher of this.watchers) watcher.afterCall?.(outcome.threw, outcome.result, args, call.entry);
    if (call.id < 0) {
      words[WORD.entry] = outerEntry;
      words[WORD.phase] = outerPhase;
    }
    if (outcome.threw) return outcome;
    if (typeof outcome.result === 'object' && isPromise(outcome.result))
      this.follow(outcome, outcome.result, slot);
    else this.accept(outcome, slot);
    return outcome;
  }

  private accept({ reply }: CallOutcome, slot: number): void {
    if (reply?.first === 'error') return;
    if (reply) reply.acceptedIn = this.job;
    this.journal.words[WORD.counters + 2 * slot + 1]!++;
  }

  /** An error that is given to a callback is a refusal, which mostly comes after the call has been counted. */
  private noteAnswer(reply: Reply, first: unknown): void {
    if (reply.first) return;
    reply.first = isNativeError(first) ? 'error' : 'result';
    if (reply.first === 'result') return;
    reply.message = messageOf(first);
    if (reply.acceptedIn === this.job) this.journal.words[WORD.counters + 2 * reply.slot + 1]!--;
  }

  private listenTo(callback: () => unknown, reply: Reply): (...args: unknown[]) => unknown {
    return (...answer) => {
      this.noteAnswer(reply, answer[0]);
      return callback();
    };
  }

  private doneFor(outcome: CallOutcome, reply: Reply): (...args: unknown[]) => void {
    return (...answer) => {
      if (outcome.answer) return;
      outcome.answer = answer;
      this.noteAnswer(reply, answer[0]);
      this.wake();
    };
  }

  private follow(outcome: CallOutcome, promise: Promise<unknown>, slot: number): void {
    const onEnd = (threw: boolean) => (result: unknown) => {
      Object.assign(outcome, { threw, result, settled: true });
      if (!threw) this.accept(outcome, slot);
      for (const watcher of this.watchers)
        watcher.afterCall?.(threw, result, outcome.args, outcome.call.entry);
      this.unsettled = Math.max(0, this.unsettled - 1);
      this.wake();
    };
    Object.assign(outcome, { gavePromise: true, settled: false });
    this.unsettled++;
    void promise.then(onEnd(false), onEnd(true));
  }
}
