// The `record` command: runs the user's own command, and keeps its calls into the target in the corpus.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import type { Options } from '../config/options.js';
import type { UserOptions } from '../config/user-options.js';
import { corpusKey, openCorpus } from '../search/corpus/corpus.js';
import type { Entries } from '../search/corpus/snapshot.js';
import { inspectTarget, type InspectedSurface } from '../executor/inspect.js';
import { parseMessages } from '../executor/message-schema.js';
import { readOptions } from '../executor/read-options.js';
import { openScratchRoot } from '../executor/scratch.js';
import { openSession } from '../executor/session.js';
import { PRODUCT_ROOT } from '../support/product.js';
import { callsOf, type Program, type Surface } from '../program/program.js';
import { RECORD_PLAN, type RecordPlan } from '../protocol/recording.js';
import { Secrets } from '../executor/sandbox/secrets.js';
import { UsageError } from '../support/usage-error.js';
import { recordingOf } from '../search/usage/cut.js';
import type { RunControl } from './events.js';

export interface RecordResult {
  /** The command's exit status, or 128 plus the number of the signal that ended it. */
  status: number;
  /** The folder that now holds the programs. */
  corpus: string;
  /** How many distinct programs were recorded, and how many entries they end in. */
  programs: number;
  entries: number;
}

const PRELOAD = join(PRODUCT_ROOT, 'dist/bundled/record-preload.cjs');

/** A package's entry points that are ES modules, each with the names of the exports that hold entries. */
function esmOf({ spec: { moduleSet }, inspection }: InspectedSurface): RecordPlan['esm'] {
  return moduleSet.modules.flatMap(({ file }, at) => {
    if (!inspection.modules[at]?.isEsm) return [];
    const keys = inspection.entries
      .filter(({ module }) => module === at)
      .map(({ path, key }) => path?.[0] ?? key);
    const names = [...new Set(keys)].filter((key) => typeof key === 'string');
    return { url: pathToFileURL(join(moduleSet.root, file)).href, names };
  });
}

/** The target is listed in the sandbox, as always. Only the user's command runs outside it. */
async function inspect(options: Options) {
  const session = await openSession({ ...options, surface: 'both' }, 1);
  const { inspected, crashes } = await inspectTarget(session).finally(() => session.close());
  if (crashes.length > 0)
    throw new UsageError(`${session.target.path} crashes as it loads. Fuzz it to see how.`);
  return { target: session.target, inspected };
}

function runCommand(
  [file, ...args]: string[],
  plan: string,
  signal: AbortSignal | undefined,
): Promise<number> {
  const nodeOptions = `${process.env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(PRELOAD)}`.trim();
  const env = { ...process.env, NODE_OPTIONS: nodeOptions, [RECORD_PLAN]: plan };
  const child = spawn(file!, args, { env, stdio: 'inherit' });
  const stop = () => child.kill('SIGTERM');
  signal?.addEventListener('abort', stop);
  return new Promise<number>((resolve, reject) => {
    child.on('error', (error) => reject(new UsageError(`Cannot start ${file}: ${error.message}.`)));
    child.on('exit', (status, ending) => resolve(status ?? 128 + constants.signals[ending!]));
  }).finally(() => signal?.removeEventListener('abort', stop));
}

function programsIn(folder: string, surfaces: Surface[]): Entries<never> {
  const byEntry = new Map<string, Map<string, Program>>();
  for (const file of readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort()) {
    const messages = parseMessages(readFileSync(join(folder, file), 'utf8'));
    for (const surface of surfaces)
      for (const program of recordingOf(messages, surface).cut()) {
        const key = corpusKey(surface, callsOf(program).at(-1)!.entry);
        byEntry.set(
          key,
          (byEntry.get(key) ?? new Map<string, Program>()).set(JSON.stringify(program), program),
        );
      }
  }
  return new Map([...byEntry].map(([key, programs]) => [key, { programs: [...programs.values()] }]));
}

export async function record(
  command: string[],
  input: UserOptions & { target?: string },
  { signal }: Pick<RunControl, 'signal'> = {},
): Promise<RecordResult> {
  if (command.length === 0) throw new UsageError('Name the command to record, after --.');
  const options = await readOptions(input);
  if (options.corpus === undefined)
    throw new UsageError('Name the folder to keep the calls in with --corpus DIR.');
  const secrets = new Secrets(options.env);
  const { target, inspected } = await inspect(options).catch((error: unknown) => {
    throw secrets.maskError(error);
  });
  const corpus = openCorpus(options.corpus, target, z.unknown(), { secrets });
  signal?.throwIfAborted();
  const scratch = openScratchRoot();
  try {
    const surfaces = inspected.map(({ spec, prefixes }) => ({ moduleSet: spec.moduleSet, prefixes }));
    const plan: RecordPlan = { surfaces, folder: scratch.path, esm: inspected.flatMap(esmOf) };
    const planFile = join(scratch.path, 'plan.json');
    writeFileSync(planFile, JSON.stringify(plan));
    const status = await runCommand(command, planFile, signal);
    const entries = programsIn(
      scratch.path,
      surfaces.map(({ moduleSet }) => moduleSet.surface),
    );
    // Only what has been loaded is joined with the new programs.
    corpus.load();
    if (entries.size > 0) corpus.save(entries);
    const programs = [...entries.values()].reduce((sum, entry) => sum + entry.programs.length, 0);
    return { status, corpus: options.corpus, programs, entries: entries.size };
  } finally {
    scratch.close();
  }
}
