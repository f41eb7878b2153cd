import { outcomeOf } from '../../detect/crash/outcome-of.js';
import type { Executor } from '../../executor/executor.js';
import { SCRIPT_TIMEOUTS } from '../../executor/reproducer.js';
import type { Crash } from '../../protocol/crash.js';
import type { RecordedSurface, UsageJob } from '../../protocol/recording.js';
import { passedVariables } from '../../executor/sandbox/environment.js';
import { runningTime } from '../../support/running-time.js';
import { VERSION } from '../../support/version.js';
import type { Target } from '../../target/target.js';
import { namedBatches, packageBatches, type Batch } from '../usage/batches.js';
import { openUsageCache, type ProgramsBySurface, type UsageCache } from '../usage/cache.js';
import { recordingOf } from '../usage/cut.js';
import { findUsageFiles } from '../usage/find-files.js';
import { namedFiles } from '../usage/named-files.js';
import { forbiddenOn } from '../forbidden.js';
import type { UsageSeeds } from '../seeds/usage.js';
import type { TargetState } from '../target-state.js';
import { TUNING } from '../tuning.js';
import { ScriptDeaths } from './script-deaths.js';
import type { Stage, StageContext, StageResult } from './stage.js';

/** Of the search's budget. */
const SHARE = 0.2;
const MOST_MS = { batch: 1500, step: 1000, timers: 500 };
const LEAST_STEP_MS = 100;
/** Under `--calls` a batch counts as so many calls. */
const CALLS_PER_BATCH = 20;

/** Runs the package's README, examples and tests under the recorder, and makes seeds of their calls. */
export class UsageStage implements Stage {
  readonly name = 'usage';
  readonly prior = TUNING.usage;
  private readonly waiting: Batch[];
  private readonly cache: UsageCache | undefined;
  private spentMs = 0;
  private started = 0;

  constructor(
    private readonly context: StageContext,
    private readonly seeds: UsageSeeds,
  ) {
    const { session, target } = context;
    const { options, executorConfig } = session;
    // Code that the user has not named runs only where it can do no harm.
    const isOn =
      !options.corpusOnly &&
      executorConfig.techniques.includes('usage') &&
      executorConfig.sandbox &&
      session.target.kind === 'package';
    const files = isOn ? findUsageFiles(session.target.path) : undefined;
    const batches = [
      ...namedBatches(namedFiles(options.examples)),
      ...(files ? packageBatches(session.target, files) : []),
    ];
    this.waiting = target.surfaces.length > 0 ? batches : [];
    seeds.addData(target, files?.data ?? []);
    const variant = JSON.stringify([
      VERSION,
      session.target.version,
      passedVariables(options.env).map(([name]) => name),
      this.recordedSurfaces().map(({ forbidden }) => forbidden),
    ]);
    const names = target.surfaces.map(({ name }) => name);
    if (options.corpus && files && this.waiting.length > 0)
      this.cache = openUsageCache(options.corpus, session.target, names, variant, executorConfig.secrets);
  }

  async run(executor: Executor): Promise<StageResult | undefined> {
    const batch = this.isDue ? this.waiting.shift() : undefined;
    if (!batch) return undefined;
    const began = runningTime();
    const cached = batch.origin === 'named' ? undefined : this.cache?.get(batch);
    if (!cached && batch.origin !== 'named') this.started++;
    const { programs, crashes } = cached
      ? { programs: cached, crashes: [] }
      : await this.record(batch, executor);
    for (const [surface, some] of programs) this.seeds.addPrograms(surface, some);
    const count = programs.reduce((sum, [, some]) => sum + some.length, 0);
    if (batch.origin === 'fragments' || count === 0) {
      const { writtenCalls } = await import('../usage/written-calls.js');
      this.seeds.addWritten(batch.sources.flatMap(({ text }) => writtenCalls(text)));
    }
    const cost = runningTime() - began;
    if (batch.origin !== 'named') this.spentMs += cost;
    const file = batch.sources.at(-1)?.file;
    this.context.log.info(
      { file, programs: count, cached: cached !== undefined, ms: Math.round(cost) },
      'usage',
    );
    return { cost: this.context.budget.isCounted ? TUNING.startMs : cost, gain: count, crashes };
  }

  /** The user's own scripts take nothing from the budget, so that each is run however small that is. */
  get isNextFree(): boolean {
    return this.waiting[0]?.origin === 'named';
  }

  close(): void {
    this.cache?.save();
  }

  private get leftMs(): number {
    const { budget } = this.context;
    return budget.isCounted ? Infinity : SHARE * budget.timeMs - this.spentMs;
  }

  private get isDue(): boolean {
    const { budget, session } = this.context;
    if (this.isNextFree) return true;
    if (budget.isCounted) return (this.started + 1) * CALLS_PER_BATCH <= SHARE * session.options.calls!;
    return this.leftMs > 0;
  }

  private recordedSurfaces(): RecordedSurface[] {
    const { target, session } = this.context;
    return target.surfaces.map((surface) => ({
      moduleSet: surface.spec.moduleSet,
      prefixes: target.inspected.find(({ spec }) => spec === surface.spec)!.prefixes,
      forbidden: forbiddenOn(surface, target, session.options),
    }));
  }

  private async record(
    batch: Batch,
    executor: Executor,
  ): Promise<{ programs: ProgramsBySurface; crashes: Crash[] }> {
    const { target, session, budget } = this.context;
    const { origin, sources } = batch;
    const { runnableFile, runnableFragment } = await import('../usage/runnable.js');
    const { timeoutMs } = session.options;
    const isPatient = origin === 'named' || budget.isCounted;
    const job: UsageJob = {
      type: 'usage',
      scripts: sources.map(origin === 'fragments' ? runnableFragment : runnableFile),
      surfaces: this.recordedSurfaces(),
      root: session.target.path,
      entryPoints: entryPointsOf(session.target, target),
      milliseconds: isPatient ? SCRIPT_TIMEOUTS * timeoutMs : Math.min(MOST_MS.batch, this.leftMs),
      timersMs: origin === 'named' ? SCRIPT_TIMEOUTS * timeoutMs : MOST_MS.timers,
    };
    const stepMs = isPatient
      ? timeoutMs
      : Math.max(LEAST_STEP_MS, Math.min(timeoutMs, MOST_MS.step, this.leftMs));
    const run = await executor.runFresh(target.surfaces[0]!.spec, { ...job, names: [] }, stepMs);
    const programs: ProgramsBySurface = target.surfaces.map(({ name }) => [
      name,
      recordingOf(run.messages, name).cut(),
    ]);
    const outcome = outcomeOf(run, target.context);

    const rest = origin === 'fragments' && run.exit?.phase === 'call' ? sources.slice(run.index + 1) : [];
    if (rest.length > 0) this.waiting.push({ origin, sources: rest });
    // A death must be told on each night.
    else if (origin !== 'named' && outcome.type !== 'crash' && this.leftMs > 0)
      this.cache?.set(batch, programs);
    return {
      programs,
      crashes: await new ScriptDeaths(this.context, executor, { batch, job, outcome }).crashes(),
    };
  }
}

/** Those that load, under the names that scripts import them by. */
function entryPointsOf(
  { name, kind, entryPoints }: Target,
  { inspected }: TargetState,
): UsageJob['entryPoints'] {
  if (kind === 'binary') return [{ name, file: '' }];
  const loaded = inspected.find(({ spec }) => spec.moduleSet.surface === 'public')?.spec.moduleSet.modules;
  return entryPoints.flatMap(({ subpath, file }) => {
    const module = loaded ? loaded.find((one) => one.file === file) : subpath === '.' && { file };
    return module ? { ...module, name: name + subpath.slice(1) } : [];
  });
}
