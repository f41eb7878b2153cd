// The child: one job, or a fork server whose children each take one.
import { limitDeviceMemory } from '../detect/checks/cuda/memory-limit.js';
import type { Job } from '../protocol/jobs.js';
import { CONTROL_FD, PHASE, WORD } from '../protocol/journal-layout.js';
import { markFinished } from '../protocol/journal-writer.js';
import type { ChildError } from '../protocol/messages.js';
import type { StartWatcher } from '../protocol/watcher.js';
import { scanBuiltins } from './builtins.js';
import { inspect } from './inspect.js';
import { createInstruments, noInstruments, type Prepared } from './instruments.js';
import { loadModules, setUp } from './load.js';
import { startChild, type Child } from './start.js';
import { Waiter } from './waiter.js';
import { warmUp } from './warm-up.js';
import { loadWatchers } from './watchers.js';
import { Worker } from './work.js';

const LINGERING_MS = 50;

const child = startChild();
const { launch, probe, journal } = child;
const reallyExit = (Reflect.get(process, 'reallyExit') as (status: number) => never).bind(process);
let during: ChildError['during'] = 'load';

/** What the target's JavaScript does to end the process is an error like any other, not a fault of the addon. */
function stayAlive(): void {
  const refuse = () => {
    throw new Error('the package tried to end the process');
  };
  Object.assign(process, { exit: refuse, abort: refuse, reallyExit: refuse });
  for (const event of ['uncaughtException', 'unhandledRejection']) process.on(event, () => undefined);
}

async function prepare(watchers: StartWatcher[]): Promise<Prepared> {
  during = 'load';
  const instruments = createInstruments(child, watchers);
  const modules = await loadModules(launch.moduleSet);
  scanBuiltins();
  return { modules, instruments };
}

async function openWorker(child: Child, { modules, instruments }: Prepared): Promise<Worker> {
  const { journal, launch } = child;
  during = 'setup';
  journal.words[WORD.phase] = PHASE.setup;
  journal.flush?.();
  const code = await setUp(launch.moduleSet, modules[0]);
  during = 'work';
  // Capturing a stack is most of what a refused call costs.
  Reflect.set(Error, 'stackTraceLimit', undefined);
  return new Worker(child, { modules, ...code }, instruments);
}

/** As a user's process does, which runs the addon's clean-up. It returns only if the addon keeps the process alive. */
function endByItself(): Promise<void> {
  clearInterval(keepAlive);
  return new Promise((resolve) => setTimeout(resolve, LINGERING_MS).unref());
}

async function runAlone(job: Job): Promise<void> {
  if (job.type === 'config') {
    const { describeConfig } = await import('./config-describe.js');
    journal.send({ type: 'config', config: await describeConfig(job.file, job.seed) });
  } else if (job.type === 'usage') {
    limitDeviceMemory(child);
    await (await import('./usage/run-scripts.js')).runScripts(child, job);
  } else if (job.type === 'load') {
    createInstruments(child, []).coverage?.coverLoading();
    await loadModules(launch.moduleSet);
    await endByItself();
  } else if (job.type === 'inspect') {
    limitDeviceMemory(child);
    if (!journal.send(await inspect(child, job.avoid, job.prefixes)))
      throw new Error('it has too many exports to list');
  } else {
    const prepared = await prepare(loadWatchers(launch.checks));
    for (const watcher of prepared.instruments.watchers) watcher.prepare?.();
    await (await openWorker(child, prepared)).do(job);
  }
}

/** Takes jobs from the journal for as long as it is fit to. A rehearsal takes one. */
async function work(child: Child, prepared: Prepared): Promise<void> {
  const worker = await openWorker(child, prepared);
  while ((await worker.do(child.journal.readOrder() as Job)) && child.hasJob) {
    markFinished(child.journal);
    probe!.awaitTurn(true);
  }
}

async function serve(server: NonNullable<typeof probe>): Promise<void> {
  const watchers = loadWatchers(launch.checks);
  server.quickenPanics();
  let prepared = launch.preload ? await prepare(watchers) : undefined;
  const { stackTraceLimit } = Error;
  await warmUp(child, prepared?.instruments ?? noInstruments(), work);
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  // Work on the pool would never end in a child. The supervisor then starts a server that does not preload.
  if (!(await new Waiter(server).untilIdle())) throw new Error('work is pending after the load');
  server.serveForks(CONTROL_FD);
  // From here on this is a spare, which gets as far as it can before its turn.
  try {
    during = 'confinement';
    if (launch.confinement === 'launcher') server.forbidFork();
    else if (launch.confinement !== 'none') server.confine(JSON.stringify(launch.confinement), false);
    prepared ??= await prepare(watchers);
    for (const watcher of prepared.instruments.watchers) watcher.prepare?.();
  } finally {
    server.awaitTurn(false);
    server.ownJournal(true);
    child.hasJob = true;
  }
  await work(child, prepared);
}

function complain(error: unknown): void {
  const message =
    error instanceof Error ? (during === 'work' && error.stack) || error.message : String(error);
  if (child.hasJob) journal.send({ type: 'error', during, message });
  else process.stderr.write(`${message}\n`);
}

function leave(): void {
  if (child.hasJob) markFinished(child.journal);
  probe?.leave(0);
  reallyExit(0);
}

// An await that nothing answers would otherwise end the process as if the addon had.
const keepAlive = setInterval(() => undefined, 2 ** 30);
stayAlive();
void (launch.job ? runAlone(launch.job) : serve(probe!)).catch(complain).then(leave);
