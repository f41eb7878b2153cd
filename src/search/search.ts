// The search: its sources of seeds and its stages. It finds crashes, and leaves their meaning to others.
import type { Executor } from '../executor/executor.js';
import { isLarge } from '../mutate/growth.js';
import { Random } from '../mutate/random.js';
import type { Program, Surface } from '../program/program.js';
import type { Value } from '../program/value.js';
import type { Crash } from '../protocol/crash.js';
import { runningTime } from '../support/running-time.js';
import { AfterClosers } from './seeds/after-closers.js';
import { CallbackResults } from './seeds/callback-results.js';
import { Chains } from './seeds/chains.js';
import { ConfigSamples } from './seeds/config-samples.js';
import { CudaChains } from './seeds/cuda-chains.js';
import { DeclaredCalls } from './seeds/declared-calls.js';
import { FollowUps } from './seeds/follow-ups.js';
import { ForeignReceivers } from './seeds/foreign-receivers.js';
import { FormatSamples } from './seeds/format-samples.js';
import { OmittedOptions } from './seeds/omitted-options.js';
import { paced } from './seeds/paced.js';
import { PublicRetries } from './seeds/public-retries.js';
import { queued } from './seeds/queued.js';
import { RegisteredNames } from './seeds/registered-names.js';
import type { SeedSource } from './seeds/seed-source.js';
import { SiblingTriggers } from './seeds/sibling-triggers.js';
import { SiblingValues } from './seeds/sibling-values.js';
import { Splices } from './seeds/splices.js';
import { SwappedWords } from './seeds/swapped-words.js';
import { UsageSeeds } from './seeds/usage.js';
import { ChecksStage } from './stages/checks.js';
import { collection } from './stages/collection.js';
import { ConditionStage } from './stages/condition-stage.js';
import { FuzzingStage } from './stages/fuzzing.js';
import { overlap } from './stages/overlap.js';
import { size } from './stages/size.js';
import { StageScheduler } from './stages/stage-scheduler.js';
import type { StageContext } from './stages/stage.js';
import { TeardownStage } from './stages/teardown.js';
import { UsageStage } from './stages/usage.js';
import { WorkersStage } from './stages/workers.js';
import { surfaceNamed } from './target-state.js';
import { WiringTests } from './wiring.js';

export interface SearchInputs extends Omit<StageContext, 'random'> {
  /** Values from the user's sample files. */
  samples: Value[];
  /** Sources that only some commands and options have, such as the corpus. Their programs go first. */
  sources: SeedSource[];
}

export class Search {
  readonly wiring: WiringTests;
  readonly fuzzing: FuzzingStage;
  private readonly stages: StageScheduler;
  private readonly checks: ChecksStage;
  private usage: UsageStage | undefined;
  private readonly usageSeeds = new UsageSeeds();
  private readonly context: StageContext;
  private readonly publicRetries = new PublicRetries();
  private readonly siblingTriggers = new SiblingTriggers();
  private readonly sources: SeedSource[];

  constructor(private readonly inputs: SearchInputs) {
    const { session, target, budget, log, samples } = inputs;
    const { techniques, checks } = session.executorConfig;
    const context = (this.context = { ...inputs, random: new Random(session.options.seed) });
    const searching = [
      new ConfigSamples(),
      ...(session.executorConfig.cuda?.gpu?.cupti ? [new CudaChains()] : []),
      queued([
        ...inputs.sources,
        new FollowUps(techniques.includes('collection')),
        this.usageSeeds,
        this.publicRetries,
      ]),
      new AfterClosers(),
      ...(techniques.includes('formats') ? [new FormatSamples()] : []),
      paced([
        this.siblingTriggers,
        new DeclaredCalls(),
        new Chains(),
        new SiblingValues(),
        new Splices(),
        new OmittedOptions(),
        new SwappedWords(),
        new RegisteredNames(),
        new CallbackResults(),
        new ForeignReceivers(),
      ]),
    ];
    this.sources = session.options.corpusOnly ? [queued(inputs.sources)] : searching;
    this.wiring = new WiringTests(target, session.target);
    this.fuzzing = new FuzzingStage(context, this.sources, this.wiring, samples);
    this.checks = new ChecksStage(context);
    const side = [this.checks, new TeardownStage(context)];
    // Their draws are their own, so that turning one off leaves the rest of a run as it was.
    const own = { ...context, random: new Random(session.options.seed) };
    const conditions = [
      new WorkersStage(own),
      ...[
        size(own.random, session.options.memoryBytes),
        overlap(
          own.random,
          checks.some(({ guard }) => guard === 'schedule'),
        ),
        collection(),
      ].map((condition) => new ConditionStage(own, condition)),
    ].filter(({ name }) => techniques.some((technique) => technique === name));
    this.stages = new StageScheduler(this.fuzzing, side, budget, log, conditions);
  }

  async loadSeeds(executor: Executor): Promise<void> {
    for (const source of this.sources) await source.load?.(this.inputs.target, executor);
    this.usage = new UsageStage(this.context, this.usageSeeds);
  }

  /** Runs the stage that is due, and gives its crashes. Undefined when there is nothing to do. */
  async step(executor: Executor): Promise<Crash[] | undefined> {
    const began = runningTime();
    const { options, executorConfig } = this.inputs.session;
    if (this.usage?.isNextFree) return (await this.usage.run(executor))?.crashes;
    const result = executorConfig.cuda?.hasHelpers
      ? await this.fuzzing.run(executor)
      : ((await this.usage?.run(executor)) ??
        (await (options.corpusOnly ? this.fuzzing : this.stages).run(executor)));
    this.inputs.budget.searchMs += runningTime() - began;
    return result?.crashes;
  }

  /** Once the budget is spent: follows up the signs of faults that it has seen. Undefined when none is left. */
  async finish(executor: Executor): Promise<Crash[] | undefined> {
    return (await this.checks.finish(executor))?.crashes;
  }

  /** For a helper beside the GPU: any stage but the slices that need the card. It takes nothing from the budget. */
  async stepBesideCard(executor: Executor): Promise<Crash[] | undefined> {
    const offCard = { run: () => this.fuzzing.run(executor, true) };
    return ((await this.usage?.run(executor)) ?? (await this.stages.run(executor, offCard)))?.crashes;
  }

  /** The crash did not recur, and may have come from what its child had run before. Its entry gets new children. */
  retryInNewChildren({ surface, slice }: Crash): void {
    const state = slice && surfaceNamed(this.inputs.target, surface)?.entries.get(slice.focus.entry.name);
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

  close(): void {
    for (const source of this.sources) source.close?.();
    this.usage?.close();
  }
}
