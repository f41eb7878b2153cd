// The search: its strategies and its stages. It finds crashes, and leaves their meaning to others.
import type { Executor } from '../executor/executor.js';
import type { TaskRunner } from '../executor/task.js';
import { isLarge } from '../mutate/growth.js';
import { Random } from '../mutate/random.js';
import type { Program, Surface } from '../program/program.js';
import type { Value } from '../program/value.js';
import type { Crash } from '../protocol/crash.js';
import { runningTime } from '../support/running-time.js';
import type { BlockTimeline } from './block-timeline.js';
import { Earnings } from './earnings.js';
import { EntryScheduler } from './entry-scheduler.js';
import { canLeaveCard } from './off-card.js';
import { Scheduler } from './scheduler.js';
import type { CorpusSource } from './seeds/corpus.js';
import { PublicRetries } from './seeds/public-retries.js';
import { SiblingTriggers } from './seeds/sibling-triggers.js';
import { UsageSeeds } from './seeds/usage.js';
import { Slicer } from './slicer.js';
import { ChecksStage } from './stages/checks.js';
import { closing } from './stages/closing.js';
import { collection } from './stages/collection.js';
import { ConditionStage } from './stages/condition-stage.js';
import { emptying } from './stages/emptying.js';
import { LoopStage } from './stages/loop.js';
import { overlap } from './stages/overlap.js';
import { size } from './stages/size.js';
import { SliceStage, type Engine } from './stages/slices.js';
import type { Stage, StageContext, StageResult } from './stages/stage.js';
import { Tasks } from './stages/tasks.js';
import { TeardownStage } from './stages/teardown.js';
import { TrimmingStage } from './stages/trimming.js';
import { UsageStage } from './stages/usage.js';
import { WorkersStage } from './stages/workers.js';
import { Strategies, strategyRows } from './strategies.js';
import { allEntries, surfaceNamed } from './target-state.js';
import { TUNING } from './tuning.js';
import { WiringTests } from './wiring.js';

export interface SearchInputs extends Omit<StageContext, 'random'> {
  /** Values from the user's sample files. */
  samples: Value[];
  corpus: CorpusSource | undefined;
}

function conditionStages(inputs: SearchInputs): Stage[] {
  const { options, executorConfig } = inputs.session;
  // Their draws are their own, so that turning one off leaves the others' programs as they were.
  const own = { ...inputs, random: new Random(options.seed) };
  const forcesSchedules = executorConfig.checks.some(({ guard }) => guard === 'schedule');
  const conditions = [
    size(own.random, options.memoryBytes),
    overlap(own.random, forcesSchedules),
    collection(),
  ];
  return [new WorkersStage(own), ...conditions.map((condition) => new ConditionStage(own, condition))].filter(
    ({ name }) => executorConfig.techniques.some((technique) => technique === name),
  );
}

export class Search {
  readonly wiring: WiringTests;
  readonly slices: SliceStage;
  private readonly context: StageContext;
  private readonly usageSeeds = new UsageSeeds();
  private readonly engine: Engine;
  private readonly strategies: Strategies;
  private readonly scheduler: Scheduler;
  private readonly loop: LoopStage;
  private readonly besideCard: Stage = {
    name: 'beside the card',
    prior: TUNING.slices + TUNING.loop,
    run: (executor) => this.slices.run(executor, true),
  };
  private readonly checks: ChecksStage;
  private usage: UsageStage | undefined;
  private arming: Promise<void> | undefined;
  private readonly publicRetries = new PublicRetries();
  private readonly siblingTriggers = new SiblingTriggers();

  constructor(private readonly inputs: SearchInputs) {
    const { session, target, log, samples, corpus = false } = inputs;
    const { options, executorConfig } = session;
    const random = new Random(options.seed);
    const context = (this.context = { ...inputs, random });
    const { publicRetries, siblingTriggers, usageSeeds: usage } = this;
    const earnings = new Earnings();
    const rows = strategyRows(executorConfig, { corpus, usage, publicRetries, siblingTriggers });
    const strategies = (this.strategies = new Strategies(
      options.corpusOnly ? rows.filter(([, , strategy]) => strategy === corpus) : rows,
      earnings,
    ));
    const entries = new EntryScheduler(
      ({ surface, state }) => !!executorConfig.cuda?.hasHelpers && canLeaveCard(surface, state),
    );
    for (const surface of target.surfaces) {
      entries.add(surface, [...surface.entries.values()]);
      surface.onDiscovery.push((state) => entries.add(surface, [state]));
    }
    const wiring = (this.wiring = new WiringTests(target, session.target));
    const slicer = new Slicer(executorConfig, target.binaries, samples, strategies, random);
    this.engine = { random, strategies, earnings, entries, slicer, wiring, tasks: new Tasks(context) };
    this.slices = new SliceStage(context, this.engine);
    this.loop = new LoopStage(context, this.engine);
    this.checks = new ChecksStage(context);
    const others = [
      this.loop,
      this.checks,
      ...[emptying, closing()].map((condition) => new ConditionStage(context, condition)),
      new TeardownStage(context),
      ...conditionStages(inputs),
    ];
    if (executorConfig.cuda?.hasHelpers) others.push(this.besideCard);
    // A queue's workers number their blocks in their own way, and what a left-out entry reaches first is not stored.
    const knowsOwners = options.redis === undefined && !allEntries(target).some(({ isLeftOut }) => isLeftOut);
    if (corpus && knowsOwners) others.push(new TrimmingStage(context));
    this.scheduler = new Scheduler([this.slices, ...(options.corpusOnly ? [] : others)], log);
  }

  get timeline(): BlockTimeline {
    return this.engine.tasks.timeline;
  }

  /** Some entry has yet to have its first slice. */
  get isSweeping(): boolean {
    return this.engine.entries.isSweeping;
  }

  /** Some program has given a sign of a fault, and has yet to be examined. */
  get hasSuspects(): boolean {
    return allEntries(this.inputs.target).some(({ suspects }) => suspects.length > 0);
  }

  async loadSeeds(executor: Executor): Promise<void> {
    await this.strategies.load(this.inputs.target, executor);
    this.scheduler.add((this.usage = new UsageStage(this.context, this.usageSeeds)));
  }

  /** Runs the job that is due, and gives its crashes. Undefined when there is nothing to do. */
  async step(executor: Executor): Promise<Crash[] | undefined> {
    const { usage } = this;
    if (usage?.isNextFree) return (await this.inputs.budget.forFree(() => usage.run(executor)))?.crashes;
    const began = runningTime();
    await this.armForCorpus(executor);
    const keepsCardBusy = this.inputs.session.executorConfig.cuda?.hasHelpers;
    const crashes = await (keepsCardBusy ? this.fuzzOn(executor) : this.run((stage) => stage.run(executor)));
    this.inputs.budget.searchMs += runningTime() - began;
    return crashes;
  }

  /** For a worker of a queue, or the executor of a GPU: only slices and loops. */
  fuzzOn(runner: TaskRunner): Promise<Crash[] | undefined> {
    return this.run((stage) => [this.slices, this.loop].find((one) => one === stage)?.run(runner) ?? false);
  }

  /** For a helper beside the GPU: any job that does not need the card. It takes nothing from the budget. */
  async stepBesideCard(executor: Executor): Promise<Crash[] | undefined> {
    await this.armForCorpus(executor);
    // The others use the GPU too, so they may not run ahead of the stages that have it.
    let isBehind = true;
    return this.run((stage) => {
      isBehind &&= !stage.seeksBlocks;
      return (isBehind || stage === this.besideCard) && stage.run(executor);
    });
  }

  /** Once the budget is spent: follows up the signs of faults that it has seen. Undefined when none is left. */
  async finish(executor: Executor): Promise<Crash[] | undefined> {
    return (await this.checks.finish(executor))?.crashes;
  }

  /** The first executor to come does it, and the others wait. */
  private armForCorpus(executor: Executor): Promise<void> | undefined {
    const { corpus, budget, log } = this.inputs;
    const began = runningTime();
    return (this.arming ??= corpus
      ?.arm(executor, {
        timeoutMs: budget.limitWithin(TUNING.patienceMs + TUNING.jobMs),
        mostMs: budget.armingMs,
      })
      .then(() => log.info({ ms: Math.round(runningTime() - began) }, 'arming')));
  }

  private async run(
    run: (stage: Stage) => Promise<StageResult | undefined> | false,
  ): Promise<Crash[] | undefined> {
    // Another executor may have taken the last calls meanwhile, and an entry's turn would be spent on none.
    const isOpen = (stage: Stage) =>
      this.inputs.budget.maySearch &&
      (!this.isSweeping || [this.slices, this.besideCard, this.usage].includes(stage));
    return (await this.scheduler.run((stage) => isOpen(stage) && run(stage)))?.crashes;
  }

  /** The crash did not recur, and may have come from what its child had run before. Its entry gets new children. */
  retryInNewChildren({ surface, focus, slice, history }: Crash): void {
    const state = (slice ?? history) && surfaceNamed(this.inputs.target, surface)?.entries.get(focus!);
    if (state) state.needsFreshChild = true;
  }

  /** Has the package's JavaScript API try what broke the native surface's `entry`. */
  retryInPublic(program: Program, entry: string, native: string | undefined): void {
    const surface = surfaceNamed(this.inputs.target, 'public');
    if (surface && !isLarge(program)) this.publicRetries.retry(surface, program, entry, native);
  }

  /** Has the entries beside `entry` try what broke it in `program`. */
  retryOnSiblings(program: Program, entry: string, name: Surface): void {
    const surface = surfaceNamed(this.inputs.target, name);
    // What is large would slow every slice that built on it, and the stage of size comes to each entry anyway.
    if (surface && !isLarge(program)) this.siblingTriggers.retry(surface, program, entry);
  }

  /** Only a guard has stopped `program`. Without that it goes on, and may do harm that no kept program shows. */
  examinePastGuard(program: Program, entry: string, name: Surface): void {
    if (!isLarge(program)) surfaceNamed(this.inputs.target, name)?.entries.get(entry)?.suspect(program);
  }

  logEarnings(): void {
    for (const [name, { runs, ms, ...found }] of this.engine.earnings.byName)
      this.inputs.log.info({ name, runs: Math.round(runs), ms: Math.round(ms), ...found }, 'earnings');
  }

  close(): void {
    this.strategies.close();
    this.usage?.close();
  }
}
