// What the stages have in common that run correct programs under a condition, in a forked child.
import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer } from '../../executor/reproducer.js';
import { programOf, type Seed } from '../../mutate/slice.js';
import { focusOf, type Program } from '../../program/program.js';
import { holdsKind } from '../../program/walk.js';
import { crashOf } from '../../protocol/outcome.js';
import { shortHash } from '../../support/short-hash.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import { TUNING } from '../tuning.js';
import { leastServed, sideResult } from './side-stage.js';
import type { Stage, StageContext, StageResult } from './stage.js';

const PATIENCE_MS = 1000;
/** Later rounds only vary what these have done. */
const FIRST_ROUNDS = 3;
/** One that has more than the usual share loses that after so many batches in a row without a new crash. */
const MOST_DRY = 8;
const MOST_REMEMBERED = 100_000;

export interface Condition {
  name: string;
  prior?: number;
  /** How many programs one child gets. */
  batch: number;
  /** Reaching the memory limit says something about the entry, and not only about the repetition. */
  notesMemory?: true;
  /** Each program asks a question of its own. Otherwise, after a crash, more of that entry would end in the same way. */
  asksEachOnce?: true;
  /** False while it can have nothing new for the entry. */
  isDue?(state: EntryState, surface: SurfaceState, round: number): boolean;
  /** The programs for an entry's `round`, which counts from 0. Each is run only once. Undefined keeps the round. */
  programsFor(seeds: Seed[], round: number, surface: SurfaceState, state: EntryState): Program[] | undefined;
}

/** The entry's accepted calls that do nothing odd, the smallest first. */
export function correctSeeds({ properSeeds }: EntryState, surface: SurfaceState): Seed[] {
  return properSeeds.filter((seed) => {
    const program = programOf(seed);
    const isPlain = program.steps.every(
      (step) => step.op === 'let' || step.op === 'factory' || (step.op === 'call' && !step.self),
    );
    return (
      isPlain &&
      !holdsKind(program.steps, 'oddity', 'proxy', 'forged', 'grown') &&
      !surface.takesForeignHandle(program)
    );
  });
}

interface Waiting {
  surface: SurfaceState;
  state: EntryState;
  program: Program;
}

export class ConditionStage implements Stage {
  readonly name: string;
  readonly prior: number;
  private readonly rounds = new Map<EntryState, number>();
  private readonly seen = new Set<string>();
  private waiting: Waiting[] = [];
  private isRepeat = false;
  private dryBatches = 0;

  constructor(
    private readonly context: StageContext,
    private readonly condition: Condition,
  ) {
    this.name = condition.name;
    this.prior = condition.prior ?? TUNING.condition;
  }

  async run(executor: Executor): Promise<StageResult | undefined> {
    if (this.waiting.length === 0) this.refill();
    const [first] = this.waiting;
    if (!first) return undefined;
    const { surface } = first;
    const { budget } = this.context;
    const batch = this.waiting.filter((one) => one.surface === surface).slice(0, this.condition.batch);
    this.waiting = this.waiting.filter((one) => !batch.includes(one));
    const timeoutMs = budget.limitWithin(PATIENCE_MS);
    const programs = batch.map(({ program }) => program);
    const outcome = await new ExecutorReproducer(executor, surface, timeoutMs).runFor(
      programs,
      budget.batchMs,
    );
    const { state, program } = batch[outcome.run.index] ?? {};
    const rest = [...(outcome.type === 'error' ? [] : batch.slice(outcome.run.index + 1)), ...this.waiting];
    this.waiting =
      crashOf(outcome) && !this.condition.asksEachOnce ? rest.filter((one) => one.state !== state) : rest;
    const focus = focusOf(program);
    const origin = { surface: surface.name, program, focus };
    const result = sideResult(this.context, outcome, origin, this.condition.notesMemory);
    this.dryBatches = result.gain > 0 ? 0 : this.dryBatches + 1;
    const isDry = this.prior > TUNING.condition && this.dryBatches > MOST_DRY;
    return { ...result, isRepeat: this.isRepeat || isDry };
  }

  private refill(): void {
    const ready = leastServed(this.context.target, this.rounds, ({ accepted }) => accepted > 0);
    for (const { surface, state, count } of ready) {
      const seeds =
        this.condition.isDue?.(state, surface, count) === false ? [] : correctSeeds(state, surface);
      const programs =
        seeds.length > 0 ? this.condition.programsFor(seeds, count, surface, state) : undefined;
      if (!programs) continue;
      const fresh = programs.filter((program) => surface.mayRun(program) && this.isNew(program));
      this.rounds.set(state, count + 1);
      if (this.waiting.length === 0) this.isRepeat = count >= FIRST_ROUNDS;
      this.waiting.push(...fresh.map((program) => ({ surface, state, program })));
      if (this.waiting.length >= this.condition.batch) return;
    }
  }

  private isNew(program: Program): boolean {
    if (this.seen.size > MOST_REMEMBERED) this.seen.clear();
    const { size } = this.seen;
    return this.seen.add(shortHash(program)).size > size;
  }
}
