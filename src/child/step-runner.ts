// Runs programs. It gives a promise only where it must wait, since most programs need not and a turn is dear.
import type { Focus } from '../mutate/slice.js';
import { PHASE, WORD } from '../protocol/journal-layout.js';
import type { Call, Program, Step } from '../program/program.js';
import type { Value } from '../program/value.js';
import { usedIds } from '../program/walk.js';
import { createBuilder, type Scope } from './build.js';
import { bufferOf, detach, makeBytes } from './bytes.js';
import { Caller, type CallOutcome } from './caller.js';
import type { Instruments } from './instruments.js';
import type { Loaded } from './load.js';
import type { Child } from './start.js';
import { Waiter } from './waiter.js';

/** How long to wait for an answer that no pending request promises. */
const GRACE_MS = 30;

type Progress = boolean | Promise<boolean>;

function release(outcome: CallOutcome): void {
  outcome.args = [];
  outcome.receiver = undefined;
}

export class StepRunner {
  readonly caller: Caller;
  readonly waiter: Waiter;
  /** The call whose outcome is wanted, and that outcome once the call has been made. */
  focus: Call | undefined;
  outcome: CallOutcome | undefined;
  /** The counts of new blocks and of calls into the binary, when the focus was called. */
  readonly before = { blocks: 0, nativeCalls: 0 };
  /** While results are kept, those of the last program. */
  kept: Scope | undefined;
  /** Where the paths of the last program led. */
  folder: string | undefined;
  /** When set, is told before every call. */
  onCall: (() => void) | undefined;
  /** When set, receives the outcome of every call. */
  onOutcome: ((outcome: CallOutcome) => void) | undefined;
  private program: Program = { steps: [] };
  /** For a focus that has never called back, a shorter wait. */
  private focusGraceMs: number | undefined;
  private onRead: Scope['onRead'];
  private keepsResults = false;
  private readonly words: Uint32Array;
  readonly build: (value: Value, scope: Scope) => unknown;

  constructor(
    private readonly child: Child,
    private readonly loaded: Loaded,
    private readonly instruments: Instruments,
  ) {
    this.words = child.journal.words;
    this.waiter = new Waiter(child.probe);
    this.build = createBuilder({
      modules: loaded.modules,
      configEntries: loaded.entries,
      scratch: process.cwd(),
      bytes: (value) => {
        const side = this.program.watch?.bytes;
        const guarded = side && !value.backing && instruments.guard?.(value, side, this.caller.position);
        return guarded || makeBytes(value);
      },
      runInner: (steps, scope) => steps.forEach((step) => void this.step(step, scope)),
    });
    this.caller = new Caller(child.journal, child.probe, this.build, instruments.watchers, this.waiter.wake);
  }

  /** Readies it for the programs of one entry. */
  aimAt({ entry, params, callsBack }: Focus, onRead: Scope['onRead']): void {
    const takesCallback =
      !callsBack && params.some(({ shapes }) => shapes.some(({ type }) => type === 'function'));
    this.focusGraceMs = callsBack ? undefined : takesCallback ? 2 : 0;
    this.caller.positional = entry.native;
    this.onRead = onRead;
  }

  /** With the `earlier` results of its other steps, only its last step is run. */
  run(program: Program, earlier?: Scope): Promise<void> | undefined {
    this.program = program;
    this.outcome = undefined;
    for (const watcher of this.instruments.watchers) watcher.beforeProgram?.(program);
    if (program.repeat) return this.runRounds(program.repeat);
    const scope: Scope = {
      results: earlier?.results ?? [],
      ended: false,
      folder: earlier?.folder,
      done: undefined,
      onRead: this.onRead,
    };
    this.kept = this.keepsResults ? scope : undefined;
    const progress = this.steps(earlier ? program.steps.length - 1 : 0, scope);
    if (typeof progress !== 'boolean') return progress.then(() => this.finish(scope));
    return this.finish(scope);
  }

  /** While it is on, each program's results stay alive in `kept` until the next program. */
  keepResults(on: boolean): void {
    this.keepsResults = on;
    this.kept = undefined;
  }

  markFocus(): void {
    this.before.blocks = this.instruments.freshBlocks[0]!;
    this.before.nativeCalls = this.child.probe?.nativeCalls() ?? 0;
  }

  async collect(): Promise<void> {
    this.enter(PHASE.gc);
    await this.waiter.collect();
  }

  /** Lets finalizers and timers run. */
  async breathe(): Promise<void> {
    this.enter(PHASE.gc);
    await this.waiter.turn();
  }

  /** Puts a program that has run under its checks again, for calls outside `run`. `drain` ends that. */
  reopen(program: Program): void {
    this.program = program;
    for (const watcher of this.instruments.watchers) watcher.beforeProgram?.(this.program);
    for (const watcher of this.instruments.watchers) watcher.beforeBurst?.();
  }

  /** Waits for the work that calls outside `run` have left pending. */
  drain(): Promise<void> | undefined {
    return this.finish({ results: [], ended: false });
  }

  private enter(phase: number): void {
    this.words[WORD.phase] = phase;
    this.words[WORD.beat]!++;
    this.child.journal.flush?.();
  }

  private async runRounds(rounds: number): Promise<void> {
    const scopes: Scope[] = [];
    for (let goesOn = true; goesOn && scopes.length < rounds;) {
      const scope: Scope = { results: [], ended: false };
      scopes.push(scope);
      goesOn = await this.steps(0, scope);
      scope.results = [];
    }
    await this.finish(scopes[0]!);
    for (const scope of scopes) scope.ended = true;
  }

  private finish(scope: Scope): Promise<void> | undefined {
    if (this.waiter.pending[0] === 0 && this.caller.unsettled === 0) return this.end(scope);
    this.enter(PHASE.async);
    const isIdle = () => this.waiter.pending[0] === 0 && this.caller.unsettled === 0;
    return this.waiter.until(isIdle, GRACE_MS).then(() => this.end(scope));
  }

  private end(scope: Scope): undefined {
    scope.ended = true;
    this.folder = scope.folder;
    this.caller.unsettled = 0;
    for (const watcher of this.instruments.watchers) watcher.afterProgram?.();
  }

  /** False when an error, or a wait in vain, ended the program early. */
  private steps(from: number, scope: Scope): Progress {
    const { steps } = this.program;
    for (let index = from; index < steps.length; index++) {
      const step = steps[index]!;
      let progress: Progress;
      try {
        progress = this.step(step, scope);
      } catch {
        progress = step.op === 'call' && step.caught === true;
      }
      if (progress === false) return false;
      if (progress !== true)
        return progress.then(
          (goesOn) => goesOn && this.steps(index + 1, scope),
          () => false,
        );
    }
    return true;
  }

  private step(step: Step, scope: Scope): Progress {
    const { results } = scope;
    switch (step.op) {
      case 'call':
        return this.call(step, scope);
      case 'let':
        this.caller.position = -1;
        results[step.id] = this.build(step.value, scope);
        return true;
      case 'factory':
        return this.factory(step, scope);
      case 'detach':
        if (!this.instruments.detach?.(bufferOf(results[step.target]))) detach(results[step.target]);
        return true;
      case 'resize':
        bufferOf(results[step.target]).resize(step.bytes);
        return true;
      case 'drop':
        results[step.target] = undefined;
        return true;
      case 'stall':
        this.waiter.stall();
        return true;
      case 'gc':
        this.forgetUnused(results);
        return this.collect().then(() => true);
    }
  }

  /** A script gives no name to a result that nothing uses. */
  private forgetUnused(results: unknown[]): void {
    const used = usedIds(this.program.steps);
    for (const id of results.keys()) if (!used.has(id)) results[id] = undefined;
    if (this.outcome?.settled) this.outcome = undefined;
    else if (this.outcome) release(this.outcome);
  }

  private async factory({ id, name }: Step & { op: 'factory' }, scope: Scope): Promise<boolean> {
    this.enter(PHASE.setup);
    scope.results[id] = await this.loaded.factories[name]?.(this.loaded.modules[0]);
    return true;
  }

  private call(call: Call, scope: Scope): Progress {
    if (call.id < 0) {
      try {
        this.caller.call(call, scope);
      } catch {
        // A call inside a callback is always caught.
      }
      return true;
    }
    if (call === this.focus) this.markFocus();
    this.onCall?.();
    const outcome = this.caller.call(call, scope);
    this.onOutcome?.(outcome);
    if (call === this.focus) this.outcome = outcome;
    if (call.wait === undefined || outcome.threw) {
      if (!outcome.threw) scope.results[call.id] = outcome.result;
      // Its arguments must not outlive a collection just because its promise is still open.
      if (outcome.gavePromise && call !== this.focus && !this.onOutcome) release(outcome);
      return !outcome.threw || call.caught === true;
    }
    return this.awaitCall(outcome, scope);
  }

  private async awaitCall(outcome: CallOutcome, scope: Scope): Promise<boolean> {
    const { call } = outcome;
    const byCallback = call.wait === 'callback';
    this.enter(PHASE.async);
    const graceMs = byCallback && call === this.focus ? (this.focusGraceMs ?? GRACE_MS) : GRACE_MS;
    if (!(await this.waiter.until(() => (byCallback ? !!outcome.answer : outcome.settled), graceMs)))
      return false;
    if (byCallback)
      for (const watcher of this.instruments.watchers)
        watcher.afterCall?.(false, outcome.answer, outcome.args, call.entry);
    else if (outcome.threw) return call.caught === true;
    scope.results[call.id] = byCallback ? outcome.answer : outcome.result;
    return true;
  }
}
