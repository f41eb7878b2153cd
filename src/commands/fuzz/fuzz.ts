import { openBaseline } from '../../baseline/baseline.js';
import { fails } from '../../baseline/fails-run.js';
import type { UserOptions } from '../../config/user-options.js';
import { readSamples } from '../../search/seeds/sample-files.js';
import type { Value } from '../../program/value.js';
import { openOutputFolder, type OutputFolder } from '../../report/folder.js';
import { OTHER_SHARD } from '../../search/partition.js';
import { ExecutorClosed } from '../../executor/executor.js';
import { openLog } from '../../support/log.js';
import { UsageError } from '../../support/usage-error.js';
import type { Campaign } from './loop.js';
import type { FuzzEvent, FuzzResult, RunControl } from '../events.js';
import { openTargetState } from '../../search/target-state.js';
import { startCovering } from '../../executor/instrumentation.js';
import { describeTarget } from './results.js';
import { openSession, readOptions } from '../../executor/session.js';
import { useCorpus } from '../../search/seeds/corpus.js';

const PROGRESS_MS = 100;
/** Writing the report may take no more than this share of the supervisor's time. */
const WRITING_SHARE = 0.03;
const WRITING_MS = { changed: 0, unchanged: 1000 };

function sampleValues(folders: string[], warn: (message: string) => void): Value[] {
  return readSamples(folders, warn).flatMap(({ bytes }): Value[] => {
    const content = Buffer.from(bytes);
    const text = content.toString();
    const asText: Value[] =
      text.includes('\ufffd') || text.includes('\0') ? [] : [{ kind: 'string', value: text }];
    return [
      { kind: 'bytes', view: 'Buffer', length: content.length, fill: content.toString('hex') },
      ...asText,
    ];
  });
}

/** Shows progress and keeps the folder current, until the function that it gives is called. */
function keepReporting(
  campaign: Campaign,
  folder: OutputFolder,
  emit: (event: FuzzEvent) => void,
  fail: (error: unknown) => void,
): () => void {
  const began = performance.now();
  let written = { at: -Infinity, costMs: 0, items: 0 };
  const timer = setInterval(() => {
    try {
      const now = performance.now();
      emit(campaign.progress((now - began) / 1000));
      const items = campaign.findings.changes;
      const pauseMs = Math.max(
        items === written.items ? WRITING_MS.unchanged : WRITING_MS.changed,
        written.costMs / WRITING_SHARE,
      );
      if (now - written.at < pauseMs) return;
      folder.write(campaign.results(false));
      written = { at: now, costMs: Math.min(performance.now() - now, 2 * written.costMs + 3), items };
    } catch (error) {
      fail(error);
    }
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}

export async function fuzz(
  input: UserOptions & { target?: string },
  { onEvent, signal }: RunControl = {},
): Promise<FuzzResult> {
  const options = await readOptions(input);
  const baseline = openBaseline(options.baseline, process.cwd());
  const warnings: [kind: string, message: string][] = baseline.warning
    ? [['baseline', baseline.warning]]
    : [];
  const samples = sampleValues(options.samples, (message) => warnings.push(['config', message]));
  signal?.throwIfAborted();
  const session = await openSession(options, options.jobs);
  const cleanUps: (() => unknown)[] = [() => session.close()];
  let campaign: Campaign | undefined;
  const halt = () => void (campaign?.stop(), session.halt());
  signal?.addEventListener('abort', halt);
  cleanUps.push(() => signal?.removeEventListener('abort', halt));
  try {
    signal?.throwIfAborted();
    // What takes this thread long is done while children start.
    const [targetState, log, { Campaign }] = await Promise.all([
      openTargetState(session),
      Promise.resolve().then(() => openLog(options.out, options.verbose)),
      import('./loop.js'),
    ]);
    cleanUps.push(() => log.close());
    const hasPublic =
      targetState.crashes.length > 0 || targetState.surfaces.some(({ surface }) => surface === 'public');
    if (options.failOn.includes('public') && !hasPublic)
      throw new UsageError(
        "--fail-on public would never fail: this run does not call a package's JavaScript API. Name the package as the target, without --surface native.",
      );
    const folder = openOutputFolder(options.out);
    const coverage = startCovering(session);
    cleanUps.push(() => coverage?.close());
    const spec = targetState.surfaces[0]?.context.spec;
    const warming = Promise.allSettled(spec ? session.executors.map((executor) => executor.warm(spec)) : []);
    for (const refused of coverage?.add(targetState.binaries) ?? []) log.warn(refused, 'no coverage');
    const emit = (event: FuzzEvent) => onEvent?.(event);
    const run = (campaign = new Campaign(session, targetState, { baseline, samples, coverage, log, emit }));
    cleanUps.push(() => run.findings.close());
    const warn = (kind: string, message: string) =>
      run.findings.note({ type: 'note', kind, entry: null, message });
    for (const [kind, message] of warnings) warn(kind, message);
    if (options.corpus)
      cleanUps.push(
        useCorpus(options.corpus, session.target.name, targetState.surfaces, (message) =>
          warn('corpus', message),
        ),
      );

    const entries = targetState.surfaces
      .flatMap((surface) => [...surface.entries.values()])
      .filter(({ selection }) => !selection.hidden).length;
    log.info(
      {
        target: session.target.path,
        seed: options.seed,
        entries,
        preload: targetState.surfaces.map(({ context }) => context.spec.preload),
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
    const stopReporting = keepReporting(campaign, folder, emit, fail);
    try {
      const remote =
        options.redis === undefined
          ? undefined
          : await (
              await import('../../distributed/remote-executors.js')
            ).openRemoteExecutors(options.redis, session, targetState, campaign, log);
      cleanUps.push(() => remote?.close());
      await warming;
      await campaign.begin();
      if (remote) campaign.waitFor(remote.work()).catch(fail);
      await Promise.all(session.executors.map((executor) => run.work(executor).catch(fail)));
    } catch (error) {
      fail(error);
    }
    stopReporting();

    const complete = !signal?.aborted && errors.length === 0;
    if (complete) campaign.conclude();
    const results = campaign.results(complete);
    folder.write(results, { final: true });
    if (errors.length > 0) throw errors[0];
    const { totals, functions } = results.report;
    const failing = results.report.findings
      .filter((finding) => fails(finding, options.failOn))
      .map(({ id }) => id);
    if (
      complete &&
      totals.calls === 0 &&
      failing.length === 0 &&
      !functions.some(({ reason }) => reason === OTHER_SHARD)
    )
      throw new UsageError(
        'No entry could be called. See binding-fuzz list, and the report for what each one lacks.',
      );
    return {
      ...results,
      out: options.out,
      failed: failing.length > 0,
      failing,
      quiet: options.quiet,
    };
  } catch (error) {
    if (error instanceof ExecutorClosed) signal?.throwIfAborted();
    throw error;
  } finally {
    await runAll(cleanUps);
  }
}

/** In order, and all of them even if one throws. */
async function runAll([first, ...rest]: (() => unknown)[]): Promise<void> {
  try {
    await first?.();
  } finally {
    if (rest.length > 0) await runAll(rest);
  }
}
