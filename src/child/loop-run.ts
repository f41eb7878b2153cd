// The step loop: gives turns to its lanes until each has had its time, and builds on what is new at once.
import { EACH_STEP, type Lane, type Loop, type Turn } from '../mutate/loop.js';
import { Random } from '../mutate/random.js';
import type { Generated } from '../mutate/slice.js';
import { Templates, type Leading } from '../mutate/templates.js';
import { holdsKind } from '../program/walk.js';
import { MOST_TURNS, WORD } from '../protocol/journal-layout.js';
import { decodeTrace, frontierOf } from '../protocol/trace.js';
import { BurstRunner } from './burst.js';
import type { CallOutcome } from './caller.js';
import type { Instruments } from './instruments.js';
import { LaneState, type OpenBurst, type Template } from './lane-state.js';
import { watchGrowth } from './growth.js';
import type { Observer } from './observer.js';
import type { ProgramRunner } from './program-runner.js';
import { SharedObjects, type Objects } from './shared-objects.js';
import type { Child } from './start.js';

/** A burst ends after so long or so many steps, so that other calls come between. Documents and kernels are dearer to set out from. */
const BURSTS = {
  usual: { ms: 0.25, steps: 511 },
  documents: { ms: 2, steps: 511 },
  onCard: { ms: 40, steps: 4095 },
};
/** Finalizers and timers wait for a turn of the event loop. */
const TURNS_PER_BREATH = 64;
const TRACED_EVERY = 16;

export class LoopRunner {
  private readonly templates: Templates;
  private readonly lanes: LaneState[];
  private readonly objects = new SharedObjects<LaneState>();
  private readonly random: Random;
  private readonly began = performance.now();
  private guardedMs = 0;
  private index = 0;
  private turns = 0;

  constructor(
    private readonly child: Child,
    private readonly instruments: Instruments,
    private readonly programRunner: ProgramRunner,
    private readonly loop: Loop,
    observerOf: (lane: Lane, number: number) => Observer,
  ) {
    this.templates = new Templates(loop);
    this.random = new Random(loop.seed);
    this.lanes = loop.lanes.map((lane, number) => new LaneState(lane, number, observerOf(lane, number)));
  }

  async run(): Promise<void> {
    const { runner } = this.programRunner;
    const hasGrown = this.loop.callMs === undefined ? watchGrowth() : undefined;
    runner.keepResults(true);
    for (let lane; (lane = this.nextLane());) {
      const setUp = this.programRunner.setUp(this.index, this.loop.prologue);
      if (setUp) {
        await setUp;
        this.objects.clear();
      }
      const began = this.now();
      const pending = this.takeTurn(lane, began);
      if (pending) await pending;
      if (this.turns % TURNS_PER_BREATH === 0) await runner.breathe();
      const now = this.now();
      this.child.journal.words[WORD.clock] = 1000 * now;
      if (hasGrown?.(now)) break;
    }
    runner.keepResults(false);
    this.objects.clear();
    for (const { observer } of this.lanes) observer.finish();
  }

  private now(): number {
    const { callMs } = this.loop;
    return callMs === undefined
      ? performance.now() - this.began
      : callMs * this.programRunner.runner.caller.calls;
  }

  /** The one that has had the least part of its time. */
  private nextLane(): LaneState | undefined {
    if (this.turns >= MOST_TURNS || this.programRunner.runner.caller.calls >= this.loop.calls)
      return undefined;
    let best: LaneState | undefined;
    let least = 1;
    for (const lane of this.lanes) {
      const used = lane.spentMs / lane.lane.milliseconds;
      if (used < least) [best, least] = [lane, used];
    }
    return best;
  }

  /** It gives a promise only where it must wait. */
  private takeTurn(state: LaneState, began: number): Promise<void> | undefined {
    const { programRunner, child } = this;
    const { runner } = programRunner;
    const { retry } = state;
    state.retry = undefined;
    const template = retry?.template ?? state.choose(this.random, this.objects);
    const isAlone = !retry && state.goesAlone(template);
    const shared = retry || isAlone ? undefined : this.objects.get(template.key);
    const { open } = template;
    const mayResume = open && !retry && state.mayResume && (shared ? !shared.turn.heap : template.key === '');
    if (mayResume && !open.steps.isOver && open.steps.resume(shared?.scope ?? open.scope))
      return this.resumeTurn(state, template, open, shared, began);
    const turn: Turn = {
      lane: state.number,
      template: template.number,
      objects: isAlone ? EACH_STEP : (shared?.number ?? this.turns),
      draw: retry?.draw ?? this.turns,
      leader: this.turns,
      heap: shared?.turn.heap ?? Number(this.guardedMs < this.loop.heapShare * (began + BURSTS.usual.ms)),
      first: this.index++,
      microseconds: 1000 * began,
    };
    child.journal.noteTurn(this.turns++, turn);
    const leading = this.templates.leading(turn, shared?.turn ?? turn);

    // Only a trace tells that a refused call got further than the last.
    const traced = programRunner.traces && (state.isStuck || state.turns % TRACED_EVERY === 1);
    runner.aimAt(state.lane.focus, state.observer.onRead);
    state.observer.begin();
    const pending = programRunner.executeFocus(turn.first, leading, traced, shared?.scope);
    const goOn = () => this.finishTurn(state, template, turn, leading, { began, traced, shared });
    return pending ? pending.then(goOn) : goOn();
  }

  private resumeTurn(
    state: LaneState,
    template: Template,
    open: OpenBurst,
    shared: Objects<LaneState> | undefined,
    began: number,
  ): Promise<void> | undefined {
    const { leader, burst } = open;
    const maker = shared?.turn ?? leader;
    const turn = { ...leader, objects: maker.objects, first: this.index, microseconds: 1000 * began };
    this.child.journal.noteTurn(this.turns++, turn);
    const { runner } = this.programRunner;
    runner.reopen(this.templates.onObjectsOf(maker, burst.calls[0]!).program);
    state.observer.begin();
    this.runBurst(state, turn, open, began, maker);
    const pending = runner.drain();
    const end = () => {
      const milliseconds = this.now() - began;
      state.charge(template, milliseconds, 'resumed');
      const isSpoiled = open.steps.isOver && burst.leaves.length === 0;
      if (shared) this.release(shared, state, turn, milliseconds, isSpoiled);
    };
    return pending ? pending.then(end) : void end();
  }

  private finishTurn(
    state: LaneState,
    template: Template,
    turn: Turn,
    leading: Leading,
    { began, traced, shared }: { began: number; traced: boolean; shared: Objects<LaneState> | undefined },
  ): Promise<void> | undefined {
    const { runner } = this.programRunner;
    const { outcome, kept } = runner;
    const ledMs = this.now() - began;
    if (this.loop.callMs === undefined && ledMs > state.lane.slowMs)
      this.child.journal.send({ type: 'slow', index: turn.first, milliseconds: ledMs });
    const isMade = outcome && kept && !shared && turn.objects !== EACH_STEP && template.key !== '';
    const objects = isMade ? this.objects.add(template.key, turn, kept, ledMs) : shared;
    if (!shared && template.key !== '' && turn.objects !== EACH_STEP) state.makingMs += ledMs;
    if (traced) state.observer.noteComparisons();
    // What only the earlier calls on its objects may have brought about is tried again on new ones.
    if (this.look(state, turn, turn.first, leading, outcome, traced, !!shared))
      state.retry = { template, draw: turn.draw };

    const isRefused = !outcome || outcome.threw;
    // A document is worth changing even if it was refused.
    const isBursting = leading.burst && outcome?.settled && (!isRefused || leading.burst.ofDocuments);
    if (isBursting && kept)
      this.openBurst(state, template, { burst: leading.burst!, leader: turn, scope: kept }, began);
    const end = () => {
      // A turn that made no call must still move the clock.
      const milliseconds = Math.max(this.now() - began, this.loop.callMs ?? 0);
      state.charge(template, milliseconds, turn.objects === EACH_STEP ? 'alone' : 'shared');
      this.guardedMs += turn.heap * milliseconds;
      const isSpoiled = !!shared && isRefused && leading.isUnchanged && template.seed.accepted;
      if (objects) this.release(objects, state, turn, milliseconds, isSpoiled);
    };
    const pending = isBursting ? runner.drain() : undefined;
    return pending ? pending.then(end) : void end();
  }

  /** After a turn. A lane that has closed or spoiled the objects pays for new ones. */
  private release(
    objects: Objects<LaneState>,
    state: LaneState,
    { first }: Turn,
    milliseconds: number,
    isSpoiled: boolean,
  ): void {
    const culprit = state.lane.closes ? state : isSpoiled ? objects.lastUser : undefined;
    if (culprit) culprit.spentMs += objects.makingMs;
    this.objects.use(objects, state, this.index - first, milliseconds, state.lane.closes || isSpoiled);
  }

  /** True if it has shown something new that is in doubt. */
  private look(
    state: LaneState,
    turn: Turn,
    index: number,
    generated: Generated,
    outcome: CallOutcome | undefined,
    traced: boolean,
    hasHistory: boolean,
  ): boolean {
    const { before } = this.programRunner.runner;
    const wasRefused = state.isStuck && turn.objects !== turn.leader && turn.objects !== EACH_STEP;
    const occasion = { traced, hasHistory, wasRefused };
    const seen = state.observer.look(index, generated.program, outcome, before, occasion);
    if (seen === 'doubted' || !seen) return !!seen;
    const seed = this.templates.learn(turn, generated, {
      ...seen,
      frontier: frontierOf(decodeTrace(seen.trace ?? '')),
    });
    if (seed) state.add(seed);
    return false;
  }

  private openBurst(
    state: LaneState,
    template: Template,
    start: Omit<OpenBurst, 'steps'>,
    began: number,
  ): void {
    const { burst, leader, scope } = start;
    const { child, programRunner, instruments } = this;
    programRunner.runner.reopen(burst.program);
    const steps = BurstRunner.open(
      burst,
      programRunner.runner,
      scope,
      child.journal.words,
      instruments.freshBlocks,
    );
    if (!steps) return;
    const open = { ...start, steps };
    this.runBurst(state, leader, open, began);
    // Other turns take the same guarded buffers, and a burst on a GPU counts on the launch just before it.
    const canWait = leader.objects !== EACH_STEP && !child.launch.cuda && !holdsKind(burst.calls, 'bytes');
    template.open = canWait ? open : undefined;
  }

  /** With a `maker`, its objects are others than those of its leading step. */
  private runBurst(
    state: LaneState,
    turn: Turn,
    { burst, steps }: OpenBurst,
    began: number,
    maker?: Turn,
  ): void {
    const { runner } = this.programRunner;
    const most = BURSTS[this.child.launch.cuda?.gpu ? 'onCard' : burst.ofDocuments ? 'documents' : 'usual'];
    const deadline = began + most.ms;
    const end = this.index + most.steps;
    // A turn without a leading step makes at least one call.
    for (
      let batch = 1;
      !steps.isOver && this.index < end && (this.index === turn.first || this.now() < deadline);
      batch *= 4
    ) {
      const allowed = Math.floor((this.loop.calls - runner.caller.calls) / burst.calls.length);
      if (allowed <= 0) break;
      runner.markFocus();
      this.index = steps.run(this.index, Math.min(end, this.index + Math.min(allowed, batch)));
      if (!steps.discovery) continue;
      const made = burst.programAt(this.index - 1);
      const found = maker ? this.templates.onObjectsOf(maker, made.focus!) : made;
      this.look(state, turn, this.index - 1, found, { ...steps.discovery, call: found.focus! }, false, true);
    }
  }
}
