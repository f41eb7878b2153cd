import { openBaseline } from '../../triage/baseline/baseline.js';
import { fails } from '../../triage/baseline/fails-run.js';
import type { Options } from '../../config/options.js';
import type { UserOptions } from '../../config/user-options.js';
import { ExecutorClosed, type Executor } from '../../executor/executor.js';
import { readOptions } from '../../executor/read-options.js';
import { openSession } from '../../executor/session.js';
import { startCovering } from '../../executor/start-coverage.js';
import { plainNote } from '../../protocol/note-draft.js';
import { openOutputFolder } from '../../report/folder.js';
import { lockFolder } from '../../report/folder-lock.js';
import type { Report } from '../../report/report.js';
import { OTHER_SHARD } from '../../search/partition.js';
import { sampleValues } from '../../search/seeds/sample-files.js';
import { allEntries, openTargetState, surfaceNamed } from '../../search/target-state.js';
import { openLog } from '../../support/log.js';
import { runningTime } from '../../support/running-time.js';
import { UsageError } from '../../support/usage-error.js';
import type { Coverage } from '../../target/coverage/coverage.js';
import { doubtAbout } from '../../target/provenance.js';
import { namedFiles } from '../../search/usage/named-files.js';
import { describeTarget } from '../describe-target.js';
import type { FuzzEvent, FuzzResult, RunControl } from '../events.js';
import { coverLoading } from './cover-loading.js';
import { idleOptions } from './idle-options.js';
import { keepReporting } from './keep-reporting.js';
import type { FuzzRun } from './run.js';
import { maskEvent, masking, maskResults } from './mask-results.js';
import { measureReach } from './measure-reach.js';

export async function fuzz(
  input: UserOptions & { target?: string },
  { onEvent, signal }: RunControl = {},
): Promise<FuzzResult> {
  const began = runningTime();
  const options = await readOptions(input);
  const baseline = openBaseline(options.baseline, process.cwd());
  const warnings = baseline.warning ? [plainNote('baseline', baseline.warning)] : [];
  const samples = sampleValues(options.samples, (message) => warnings.push(plainNote('config', message)));
  signal?.throwIfAborted();
  // What helpers do beside a GPU is paced by the clock.
  const isTimed = options.calls === undefined && !options.corpusOnly;
  const session = await openSession(options, options.jobs, namedFiles(options.examples), isTimed);
  const { secrets } = session.executorConfig;
  const cleanUps: (() => unknown)[] = [() => session.close()];
  let started: FuzzRun | undefined;
  const halt = () => void (started?.dispatcher.stop(), session.halt());
  signal?.addEventListener('abort', halt);
  cleanUps.push(() => signal?.removeEventListener('abort', halt));
  try {
    signal?.throwIfAborted();
    cleanUps.push(lockFolder(options.out));
    // What takes this thread long is done while children start.
    const [targetState, log, { FuzzRun }] = await Promise.all([
      openTargetState(session),
      Promise.resolve().then(() => openLog(options.out, options.verbose, { secrets })),
      import('./run.js'),
    ]);
    cleanUps.push(() => log.close());
    session.binaryWatch.add([
      ...targetState.binaries,
      ...targetState.inspected.flatMap(({ inspection }) => inspection.libraries),
    ]);
    const hasPublic = targetState.crashes.length > 0 || surfaceNamed(targetState, 'public') !== undefined;
    if (options.failOn.includes('public') && !hasPublic)
      throw new UsageError(
        "--fail-on public would never fail: this run does not call a package's JavaScript API. Name the package as the target, without --surface native.",
      );
    const folder = masking(openOutputFolder(options.out), secrets);
    const coverage = startCovering(session, (message) => warnings.push(plainNote('coverage', message)));
    cleanUps.push(() => coverage?.close());
    const spec = targetState.surfaces[0]?.spec;
    const warming = Promise.allSettled(spec ? session.executors.map((executor) => executor.warm(spec)) : []);
    for (const refused of coverage?.add(targetState.binaries) ?? []) log.warn(refused, 'no coverage');
    const aim =
      options.since === undefined
        ? undefined
        : await (
            await import('./aim-at-change.js')
          ).aimAtChange(options.since, session.target, targetState, coverage);
    const doubts = targetState.binaries.flatMap((binary) => doubtAbout(binary, session.target) ?? []);
    warnings.push(...doubts.map((doubt) => plainNote('binary', doubt)), ...(aim?.notes ?? []));
    warnings.push(...idleOptions(input, session).map((message) => plainNote('config', message)));
    const emit = (event: FuzzEvent) => onEvent?.(maskEvent(event, secrets));
    let reach: ReturnType<typeof measureReach> | undefined;
    const measure = (coverage: Coverage) => {
      // Counting takes seconds on a large binary, and a kill in that time must not lose the findings.
      const found = run.results(false);
      folder.write(found);
      return (reach = measureReach(found.report, coverage));
    };
    const afterSearch = async (executor: Executor) => {
      // A package may load its binary only when it is first used.
      const loadsAll = surfaceNamed(targetState, 'native')?.spec ?? spec;
      if (!coverage || !loadsAll) return;
      await coverLoading(executor, loadsAll, coverage);
      // An error comes out where the result is awaited.
      measure(coverage).catch(() => undefined);
    };
    const run: FuzzRun = (started = new FuzzRun(session, targetState, {
      baseline,
      samples: secrets.mask(samples),
      aim,
      log,
      emit,
      began,
      afterSearch,
    }));
    cleanUps.push(() => run.findings.close());
    for (const warning of warnings) run.note(warning);
    await warming;
    cleanUps.push(() => run.search.close());
    await run.search.loadSeeds(session.executors[0]!);

    const entries = allEntries(targetState).filter(({ selection }) => !selection.hidden).length;
    log.info(
      {
        target: session.target.path,
        seed: options.seed,
        entries,
        preload: targetState.surfaces.map(({ spec }) => spec.preload),
      },
      'start',
    );
    emit({
      type: 'start',
      target: describeTarget(session.target),
      seed: options.seed,
      entries,
      quiet: options.quiet,
    });

    const errors: unknown[] = [];
    const fail = (error: unknown) => (error instanceof ExecutorClosed || errors.push(error), halt());
    const stopReporting = keepReporting(run, folder, emit, fail);
    try {
      const remote =
        options.redis === undefined
          ? undefined
          : await (
              await import('../distributed/remote-executors.js')
            ).openRemoteExecutors(options.redis, session, targetState, run.dispatcher, log);
      cleanUps.push(() => remote?.close());
      const replayBegan = runningTime();
      await run.begin();
      // Writing the findings of a long baseline takes seconds, which are not the search's.
      if (run.findings.filed.size > 0) folder.write(run.results(false));
      const working = run.dispatcher.run(runningTime() - replayBegan, fail);
      if (remote) run.dispatcher.waitFor(remote.work()).catch(fail);
      await working;
      session.binaryWatch.check();
    } catch (error) {
      fail(error);
    }
    stopReporting();

    const complete = !signal?.aborted && errors.length === 0;
    if (complete) await run.conclude();
    const found = run.results(complete);
    const results = complete && coverage ? (await (reach ?? measure(coverage)))(found) : found;
    folder.write(results, { final: true });
    run.carried?.save(run.findings.filed);
    if (errors.length > 0) throw errors[0];
    const failing = results.report.findings
      .filter((finding) => fails(finding, options.failOn))
      .map(({ id }) => id);
    if (complete && failing.length === 0) requireCalls(results.report, options, run.carried?.count ?? 0);
    return {
      ...maskResults(results, secrets),
      out: options.out,
      failed: failing.length > 0,
      failing,
      quiet: options.quiet,
    };
  } catch (error) {
    if (error instanceof ExecutorClosed) signal?.throwIfAborted();
    // Whatever else went wrong may only be its echo.
    session.binaryWatch.check();
    throw secrets.maskError(error);
  } finally {
    await runAll(cleanUps);
  }
}

/** A run that has tested nothing must not pass. */
function requireCalls(
  { totals, functions, baseline }: Report,
  { corpusOnly, examples }: Options,
  carried: number,
): void {
  if (totals.calls > 0 || functions.some(({ reason }) => reason === OTHER_SHARD)) return;
  if (!corpusOnly)
    throw new UsageError(
      'No entry could be called. See binding-fuzz list, and the report for what each one lacks.',
    );
  if (carried === 0 && examples.length === 0 && !baseline?.entries.length)
    throw new UsageError(
      '--corpus-only found nothing to replay. Name the --corpus of an earlier run, or a baseline.',
    );
}

/** In order, and all of them even if one throws. */
async function runAll([first, ...rest]: (() => unknown)[]): Promise<void> {
  try {
    await first?.();
  } finally {
    if (rest.length > 0) await runAll(rest);
  }
}
