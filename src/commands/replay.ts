import { existsSync, realpathSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { missingDetector } from '../detect/checks/needs.js';
import type { Options } from '../config/options.js';
import type { UserOptions } from '../config/user-options.js';
import { sameFault } from '../detect/crash/same-fault.js';
import { crashContextOf } from '../executor/crash-context.js';
import { ExecutorClosed } from '../executor/executor.js';
import { explainLoadFailure } from '../executor/inspect.js';
import { readOptions } from '../executor/read-options.js';
import { ExecutorReproducer } from '../executor/reproducer.js';
import { openSession, type Session } from '../executor/session.js';
import { inFolder } from '../program/checkout.js';
import { portable, type FindingRecord } from '../program/finding-record.js';
import type { ModuleSet } from '../program/program.js';
import { needsConfig } from '../program/script.js';
import { contentsOf } from '../program/walk.js';
import type { Reproducer } from '../protocol/reproducer.js';
import { readFindingRecord } from '../report/read-evidence.js';
import { readReport } from '../report/read-report.js';
import type { ReplayResult } from '../report/report.js';
import { hashOfFile } from '../support/file-hash.js';
import { isFile, isFolder, relativePath } from '../support/files.js';
import { UsageError } from '../support/usage-error.js';
import { projectFolder } from '../target/manifest.js';
import { findBinaries, resolveTarget } from '../target/resolve.js';
import { asScript, inFreshNode } from '../triage/attempt.js';
import { checkWiring } from '../triage/unwired.js';
import type { RunControl } from './events.js';

type Result = Pick<ReplayResult, 'recurred' | 'changed' | 'message' | 'runs'>;

function recordsAt(path: string): FindingRecord[] {
  if (isFile(path) && ['repro.cjs', 'finding.json', 'report.json'].includes(basename(path)))
    return recordsAt(resolve(path, '..'));
  if (!isFolder(path))
    throw new UsageError(`There is no folder ${path}. Name an output folder, or one finding's folder in it.`);
  if (existsSync(join(path, 'finding.json'))) return [readFindingRecord(path)];
  const { findings, environment } = readReport(path);
  // The records of release 0.1 do not name their build.
  const binaries = environment.binaries.map(({ sha256 }) => sha256);
  return findings.map(({ id }) => ({ binaries, ...readFindingRecord(join(path, 'findings', id)) }));
}

/** A record names its config file by the path at which it was found. Without that code its script would only throw. */
function withConfig(record: FindingRecord, { config }: Options, isNamed: boolean): FindingRecord {
  const factories = contentsOf(record.program.steps).steps.flatMap((step) =>
    step.op === 'factory' ? step.name : [],
  );
  if (!record.config || !needsConfig(record.program, record)) return { ...record, config: undefined };
  if (!isNamed && config?.file !== record.config.file && isFile(record.config.file)) return record;
  const lacking = factories.find((name) => !config?.factories.includes(name));
  if (config && !lacking && (config.setup || !record.config.setup))
    return { ...record, config: { file: config.file, setup: config.setup } };
  throw new UsageError(
    `Finding ${record.id} needs the ${lacking ? `factory '${lacking}'` : record.config.setup ? 'setup' : 'samples'} of ${record.config.file}. Name a config file that has it with --config.`,
  );
}

/** Where the record's modules are in the session's target, which may be another build. */
function moduleSetIn(
  { target, candidates }: Session,
  { surface, modules, config, id }: FindingRecord,
): ModuleSet {
  const isThere = modules.every(
    ({ file }) => (file === '') === (target.kind === 'binary') && existsSync(join(target.path, file)),
  );
  if (isThere) return { surface, root: target.path, modules, config };
  const files =
    surface === 'public'
      ? target.entryPoints.map(({ file }) => file)
      : candidates.map((path) => relativePath(target.path, path).replace(/^\.$/, ''));
  if (files.length === 0)
    throw new UsageError(
      `Finding ${id} calls a package's ${surface === 'public' ? 'JavaScript API' : 'binary'}, and ${target.path} has none.`,
    );
  return {
    surface,
    root: target.path,
    modules: modules.slice(0, files.length).map((module, at) => ({ ...module, file: files[at]! })),
    config,
  };
}

/** A call that has become slow is given as long as a hang gets when it is confirmed. */
const LONGER = 3;

async function replayOne(record: FindingRecord, reproducer: Reproducer): Promise<Result> {
  const { program, kind } = record;
  const run = program.watch ? inFreshNode : asScript;
  let message = '';
  for (let runs = 1; runs <= record.runs; runs++) {
    let outcome = await run(reproducer, program);
    if (outcome?.exit.limit === 'time' && kind !== 'hang')
      outcome = await run(reproducer.withTimeout(LONGER * reproducer.timeoutMs), program);
    if (kind === 'unwired') outcome ??= (await checkWiring(record.function, program, reproducer))?.outcome;
    if (!outcome) continue;
    const { diagnosis } = outcome;
    message = `${diagnosis.kind}: ${diagnosis.message}`;
    if (diagnosis.excuse) continue;
    return { recurred: true, ...(!sameFault('kind', { kind }, outcome) && { changed: true }), message, runs };
  }
  return { recurred: false, message, runs: record.runs };
}

/** Whether the build in which the findings were found is still where it was. */
function isUnchanged({ target, binaries }: FindingRecord, against: string): boolean {
  if (!existsSync(target)) return false;
  if (!binaries) return !existsSync(against) || realpathSync(against) !== realpathSync(target);
  const present = findBinaries(resolveTarget(target, { cwd: process.cwd(), types: [] })).map(hashOfFile);
  return binaries.every((hash) => present.includes(hash));
}

/** A build that does not load would otherwise pass for a fixed one. Gives the libraries that come with it. */
async function checkLoading({ executors, options }: Session, moduleSet: ModuleSet): Promise<string[]> {
  const job = { type: 'inspect' as const, avoid: [], prefixes: [], names: [] };
  const { messages } = await executors[0]!.runFresh(
    { moduleSet, classes: [], preload: false },
    job,
    options.timeoutMs,
  );
  const inspection = messages.find((message) => message.type === 'inspection');
  inspection?.modules.forEach(({ error }, at) => {
    if (error)
      throw new UsageError(explainLoadFailure(join(moduleSet.root, moduleSet.modules[at]!.file), error));
  });
  return inspection?.libraries ?? [];
}

async function replayOn(
  target: string,
  records: FindingRecord[],
  options: Options,
  signal?: AbortSignal,
): Promise<Result[]> {
  const configs = records.flatMap(({ config }) => config?.file ?? []);
  const scripts = records.flatMap(({ program: { script } }) => (script ? resolve(target, script.file) : []));
  const session = await openSession(
    { ...options, target, without: [] },
    Math.min(options.jobs, records.length),
    [...configs, ...scripts],
  );
  const halt = () => void session.halt();
  signal?.addEventListener('abort', halt);
  const results: Result[] = [];
  try {
    if (signal?.aborted) return results;
    for (const record of records) {
      const missing = missingDetector(record, session.executorConfig);
      if (missing) throw new UsageError(`Finding ${record.id} needs ${missing}, and there is none here.`);
    }
    const moduleSets = records.map((record) => moduleSetIn(session, record));
    const libraries: string[] = [];
    for (const moduleSet of new Map(
      moduleSets.map((moduleSet) => [JSON.stringify(moduleSet), moduleSet]),
    ).values())
      libraries.push(...(await checkLoading(session, moduleSet)));
    const context = crashContextOf(session.executorConfig, libraries);
    const waiting = records.entries();
    await Promise.all(
      session.executors.map(async (executor) => {
        for (const [at, record] of waiting) {
          const spec = { moduleSet: moduleSets[at]!, classes: [], preload: false };
          results[at] = await replayOne(
            { ...record, program: inFolder(portable(record).program, projectFolder(target)) },
            new ExecutorReproducer(
              executor,
              { spec, context },
              Math.max(record.timeoutMs, record.kind === 'hang' ? 0 : options.timeoutMs),
            ),
          );
        }
      }),
    );
  } catch (error) {
    if (!(error instanceof ExecutorClosed)) throw session.executorConfig.secrets.maskError(error);
  } finally {
    signal?.removeEventListener('abort', halt);
    await session.close();
  }
  return session.executorConfig.secrets.mask(results);
}

export async function replay(
  path: string,
  { against, ...input }: UserOptions & { against?: string } = {},
  { signal }: RunControl = {},
): Promise<ReplayResult[]> {
  const stored = recordsAt(resolve(path));
  const original = stored[0]?.target;
  if (original === undefined) return [];
  if (against === undefined && !existsSync(original))
    throw new UsageError(`${original}, in which this was found, is gone. Name a build with --against.`);
  const options = await readOptions({ ...input, target: against ?? original });
  const records = stored.map((record) => withConfig(record, options, input.config !== undefined));
  const results = await replayOn(options.target, records, options, signal);
  // The original is only for comparison, so one that was rebuilt or no longer loads is left out.
  let originals: Result[] = [];
  try {
    if (against !== undefined && !signal?.aborted && isUnchanged(records[0]!, against))
      originals = await replayOn(original, records, options, signal);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
  return records.flatMap(({ id, function: name, kind }, at) => {
    const [result, before] = [results[at], originals[at]];
    return result
      ? { id, function: name, kind, ...result, ...(before && { inOriginal: before.recurred }) }
      : [];
  });
}
