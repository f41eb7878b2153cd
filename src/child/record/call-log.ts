// Writes down each call of a script as a step of a program, with what becomes of it.
import { types } from 'node:util';
import type { Call, Step } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import { usedIds } from '../../program/walk.js';
import type { RecordedCall, RecordedSurface } from '../../protocol/recording.js';
import type { Callable } from '../functions.js';
import { describeArgument } from './describe-argument.js';
import { forbiddenTest } from './forbidden.js';
import type { Handles } from './handles.js';
import { Paths } from './paths.js';
import { listenToPromises, observe } from './promises.js';

/** A loop says little after its first rounds, and a long run must not fill the disk. */
const MOST = { calls: 4000, ofEntry: 600, alike: 2, innerSteps: 4 };

export interface RecorderOutput {
  /** False when no more is wanted. */
  send(message: RecordedCall): boolean;
  /** Whether the target may get a proxy of this callback, which shows when it runs. By default it may. */
  mayWatch?: (callback: Callable) => boolean;
  /** May replace an argument before the call is made. */
  fixArgument?: (argument: unknown) => unknown;
  onForbidden?: (entry: string) => void;
}

interface LoggedTarget {
  handles: Handles;
  realOf: (value: unknown) => unknown;
  /** `isReturned` if the script gets it from us, and not through a promise or a callback. */
  noteResult(call: Call, result: unknown, isReturned?: boolean): void;
}

export type Callee = Pick<Call, 'entry' | 'access' | 'holder' | 'key'>;

/** A callback that is running, and that collects the calls which it makes. */
interface Reentry {
  outer: RecordedCall;
  steps: Step[];
}

export class CallLog {
  /** The calls of the script that are running, and that are not waiting for one of its callbacks. */
  private depth = 0;
  private nextId = 0;
  private isFull = false;
  private reentry: Reentry | undefined;
  private readonly counts = new Map<string, number>();
  private readonly paths = new Paths();
  private readonly isForbidden: ReturnType<typeof forbiddenTest>;
  /** A callback must stay one function to the target, as for `off` after `on`. Its latest call gets its answers. */
  private readonly callbacks = new WeakMap<Callable, { watched: Callable; onRun: CallbackRun }>();

  constructor(
    private readonly surface: RecordedSurface,
    private readonly target: LoggedTarget,
    private readonly output: RecorderOutput,
  ) {
    this.isForbidden = forbiddenTest(surface.forbidden);
  }

  get isInside(): boolean {
    return this.depth > 0;
  }

  /** Makes the call through `make`. */
  record(callee: Callee, real: Callable, given: unknown[], make: (args: unknown[]) => unknown): unknown {
    const { realOf, handles } = this.target;
    if (this.isInside || (this.isFull && !this.surface.forbidden)) return make(given.map(realOf));
    const { fixArgument = (argument) => argument, mayWatch = () => true } = this.output;
    listenToPromises();
    const args = given.map((argument) => fixArgument(realOf(argument)));
    const values = args.map((argument) => describeArgument(argument, handles, this.paths));
    const call: Call = { op: 'call', id: this.nextId, ...callee, args: values, caught: true };
    if (this.isForbidden(call, real)) {
      this.output.onForbidden?.(call.entry);
      throw new Error(`${call.entry} is deprecated or skipped`);
    }
    if (!this.hasRoomFor(call)) return this.atDepth(1, () => make(args));

    this.nextId++;
    const logged: RecordedCall = {
      type: 'recorded',
      surface: this.surface.moduleSet.surface,
      call,
      failed: false,
    };
    this.noteReentry(call);
    this.send(logged);
    let hasReturned = false;
    const watched = args.map((argument, at) =>
      values[at]!.kind === 'callback' && !values[at].generator && mayWatch(argument as Callable)
        ? this.watchCallback(argument as Callable, logged, at, () => hasReturned)
        : argument,
    );
    try {
      const result = this.atDepth(1, () => make(watched));
      if (types.isPromise(result)) this.watchPromise(result, logged);
      else this.target.noteResult(call, result, true);
      return result;
    } catch (error) {
      this.send(Object.assign(logged, { failed: true }));
      throw error;
    } finally {
      hasReturned = true;
    }
  }

  private send(logged: RecordedCall): void {
    this.isFull = !this.output.send(logged) || this.nextId >= MOST.calls;
  }

  private atDepth<Result>(depth: number, run: () => Result): Result {
    const outer = this.depth;
    this.depth = depth;
    try {
      return run();
    } finally {
      this.depth = outer;
    }
  }

  /** A call that takes no handle may make one, which later calls need, so its repeats are all kept. */
  private hasRoomFor(call: Call): boolean {
    if (this.isFull) return false;
    const count = (key: string) => this.counts.set(key, (this.counts.get(key) ?? 0) + 1).get(key)!;
    const isRepeat = usedIds([call]).size > 0 && count(JSON.stringify({ ...call, id: 0 })) > MOST.alike;
    return !isRepeat && count(call.entry) <= MOST.ofEntry;
  }

  private noteReentry(call: Call): void {
    if (!this.reentry) return;
    const { outer, steps } = this.reentry;
    const isInScope = [...usedIds([call])].every((id) => id < outer.call.id);
    if (!isInScope || steps.length >= MOST.innerSteps) return;
    steps.push({ ...call, id: -1, args: [...call.args] });
    this.send(outer);
  }

  private watchPromise(promise: Promise<unknown>, logged: RecordedCall): void {
    const { call } = logged;
    call.wait ??= 'promise';
    this.send(logged);
    observe(
      promise,
      (value) => call.wait === 'promise' && this.target.noteResult(call, value),
      () => this.send(Object.assign(logged, { failed: true })),
    );
  }

  private watchCallback(
    real: Callable,
    logged: RecordedCall,
    position: number,
    hasReturned: () => boolean,
  ): Callable {
    const known = this.callbacks.get(real) ?? {
      watched: new Proxy(real, {
        apply: (_, self, args: unknown[]): unknown =>
          known.onRun(args, () => this.atDepth(0, () => Reflect.apply(real, self, args))),
      }),
      onRun: plainRun,
    };
    known.onRun = (args, run) => {
      known.onRun = plainRun;
      const isAnswer = hasReturned() && !this.isInside && !logged.call.wait;
      if (!isAnswer) return this.runReaction(logged, position, run);
      this.noteAnswer(logged, position, args);
      return run();
    };
    this.callbacks.set(real, known);
    return known.watched;
  }

  /** The callback came from the event loop, so a program must wait for it. */
  private noteAnswer(logged: RecordedCall, position: number, answer: unknown[]): void {
    logged.call.args[position] = { kind: 'done' };
    logged.call.wait = 'callback';
    logged.failed = types.isNativeError(answer[0]);
    this.send(logged);
    this.target.noteResult(logged.call, answer);
  }

  /** The callback runs in the middle of a call, so a program must do what it does. */
  private runReaction(outer: RecordedCall, position: number, run: () => unknown): unknown {
    const reaction: Value & { kind: 'callback' } = {
      ...outer.call.args[position],
      kind: 'callback',
      steps: [],
    };
    outer.call.args[position] = reaction;
    const before = this.reentry;
    this.reentry = { outer, steps: reaction.steps! };
    try {
      const result = run();
      const value = describeArgument(result, this.target.handles, this.paths);
      const isInScope = [...usedIds([{ op: 'let', id: 0, value }])].every((id) => id < outer.call.id);
      if (result !== undefined && isInScope) reaction.result = value;
      return result;
    } catch (error) {
      reaction.result = 'throw';
      throw error;
    } finally {
      this.reentry = before;
      if (reaction.steps!.length === 0) delete reaction.steps;
      this.send(outer);
    }
  }
}

type CallbackRun = (args: unknown[], run: () => unknown) => unknown;

const plainRun: CallbackRun = (_args, run) => run();
