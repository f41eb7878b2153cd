// One child at a time, with a journal, a scratch folder and a fork server for each launch spec.
import type { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import type { SanitizerTool } from './cuda/sanitizer.js';
import type { Job, Launch } from '../protocol/jobs.js';
import { WORD } from '../protocol/journal-layout.js';
import type { ProcessEnd, Run } from '../protocol/outcome.js';
import { LAUNCHER_FAILED } from './sandbox/command.js';
import { runningTime } from '../support/running-time.js';
import { UsageError } from '../support/usage-error.js';
import { CardSpecs } from './card-specs.js';
import { prepareSanitizer, slowedMs, withSanitizerReport } from './device-sanitizer.js';
import {
  CHILD,
  commandFor,
  SCRIPT_PRELOAD,
  type ExecutorConfig,
  type LaunchSpec,
} from './executor-config.js';
import { ForkServer, ServerGone } from './fork-server.js';
import { Journal } from './journal.js';
import { maskResult } from './mask-result.js';
import { startProcess, type Command } from './process.js';
import { failureToStart } from './process-limits.js';
import { interpret, readRawResult, type RawResult } from './run.js';
import { emptyFolder } from './scratch.js';
import { gainsOf } from './gains.js';
import { focusesOf, type Task, type TaskResult, type TaskRunner } from './task.js';
import { withUnpackedKept } from './unpacked-paths.js';
import { isFit, watch } from './watchdog.js';

/** V8's helper threads would not survive a fork. Flags cost Node its cache of compiled code, so others get none. */
const SERVER_ARGUMENTS = [
  '--single-threaded',
  // V8 wakes its pool even so. In a child, waking one of several dead waiters blocks for ever in some glibcs.
  '--v8-pool-size=1',
  '--no-flush-bytecode',
  '--always-sparkplug',
  '--no-opt',
  CHILD,
];
/** Bounds what a child gathers, and how far back the cause of its crash can lie. */
const MOST_TASKS = 128;

/** Thrown by every job from `close` on, so that no killed child is taken for a crash. */
export class ExecutorClosed extends Error {}

export class Executor implements TaskRunner {
  private readonly journal: Journal;
  private readonly folders: { scratch: string; scripts: string };
  private readonly servers = new Map<LaunchSpec, ForkServer>();
  /** What a preloaded target wrote as it loaded, and may count on. */
  private readonly kept = new Set<string>();
  /** For each server, the child that has survived its tasks and can take another, already warm, and their entries. */
  private readonly resting = new Map<ForkServer, { pid: number; entries: string[][] }>();
  private readonly cardSpecs: CardSpecs | undefined;
  private fresh: ChildProcess | undefined;
  /** The last job left files, which are now gone. */
  private hadFiles = false;
  private closed = false;
  private busy: Promise<unknown> | undefined;

  constructor(
    private readonly config: ExecutorConfig,
    readonly index: number,
  ) {
    const root = fs.mkdtempSync(join(config.scratch.path, 'executor-'));
    this.folders = { scratch: join(root, 'scratch'), scripts: join(root, 'scripts') };
    for (const folder of Object.values(this.folders)) fs.mkdirSync(folder);
    this.journal = new Journal(root);
    if (config.cuda?.gpu?.cupti) this.cardSpecs = new CardSpecs(config.cuda.hasHelpers ? 2 : 1);
  }

  /** ThreadSanitizer stops watching in the fork of a process that has threads. */
  private get mayFork(): boolean {
    return this.config.probe !== undefined && this.config.host.sanitizer !== 'tsan';
  }

  /** In a forked child, where there can be one. */
  async run(spec: LaunchSpec, job: Job, callMs: number): Promise<Run> {
    return interpret(await this.perform(spec, job, callMs), job.names);
  }

  async runTask(spec: LaunchSpec, task: Task): Promise<TaskResult> {
    const { job, callMs, reuse, tool } = task;
    const cardSpecs = task.isOffCard ? undefined : this.cardSpecs;
    const raw =
      (tool && (await this.performSanitized(spec, job, callMs, tool))) ??
      (await this.perform(cardSpecs?.all(spec)[0] ?? spec, job, callMs, reuse));
    if (raw.status !== undefined || raw.signal !== undefined) cardSpecs?.passOn(spec);
    const { coverage } = this.config;
    return { raw, gains: coverage ? gainsOf(coverage, this.index, raw, task) : [] };
  }

  /** With `reuse`, in a child that has run such jobs before, if there is one. */
  private async perform(spec: LaunchSpec, job: Job, callMs: number, reuse = false): Promise<RawResult> {
    if (!this.mayFork) return this.inFreshNode(spec, job, callMs, [CHILD]);
    return this.withServer(spec, async (server) => {
      const raw = await this.inFork(server, job, callMs, reuse);
      // The files may be those of its setup, which only a new child makes again.
      if (reuse && this.hadFiles && spec.moduleSet.config?.setup) this.resting.delete(server);
      return raw;
    });
  }

  /** Starts the launch spec's fork server ahead of its first job. Like a job, it needs the executor to itself. */
  async warm(spec: LaunchSpec): Promise<void> {
    const onCard = this.index === 0 ? (this.cardSpecs?.all(spec) ?? []) : [];
    for (const one of this.mayFork ? [...onCard, spec] : [])
      await this.withServer(one, () => Promise.resolve());
  }

  async runFresh(spec: LaunchSpec, job: Job, callMs: number): Promise<Run> {
    return interpret(await this.inFreshNode(spec, job, callMs, [CHILD]), job.names);
  }

  /** In a fresh Node under compute-sanitizer. Undefined where that is not installed. */
  async performSanitized(
    spec: LaunchSpec,
    job: Job,
    callMs: number,
    tool: SanitizerTool,
  ): Promise<RawResult | undefined> {
    const setup = prepareSanitizer(this.config, tool, this.folders.scripts);
    if (!setup) return undefined;
    const command = this.launch(spec, [CHILD], job, setup);
    const [file = command.file, ...args] = [...setup.prefix, command.file, ...command.args];
    return withSanitizerReport(
      await this.spawn({ ...command, file, args }, job, slowedMs(callMs), false),
      setup,
    );
  }

  async runScript(
    spec: LaunchSpec,
    script: string,
    callMs: number,
    how: Partial<Pick<Job & { type: 'script' }, 'mode' | 'lastsMs' | 'standsIn'>> = {},
  ): Promise<Run> {
    const file = join(this.folders.scripts, 'repro.cjs');
    fs.writeFileSync(file, script);
    const nodeArgs = ['--require', SCRIPT_PRELOAD, file];
    return interpret(
      await this.inFreshNode(spec, { type: 'script', names: [], mode: 'script', ...how }, callMs, nodeArgs),
      [],
      true,
    );
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    this.fresh?.kill('SIGKILL');
    await Promise.all([...this.servers.values()].map((server) => server.close()));
    await this.busy?.catch(() => undefined);
    this.journal.close();
  }

  private launch(
    { moduleSet, classes, preload, isOnCard }: LaunchSpec,
    nodeArgs: string[],
    job?: Job,
    cuda = this.config.cuda?.setup,
  ): Command {
    if (this.closed) throw new ExecutorClosed();
    const { config, journal } = this;
    const { confinement, ...command } = commandFor(config, this.folders, nodeArgs, !job && !preload, cuda);
    const coverage = job && job.type !== 'load' ? undefined : config.coverage?.descriptor;
    const launch: Launch = {
      probe: config.probe?.addon,
      confinement,
      moduleSet,
      classes,
      techniques: config.techniques,
      checks: config.checks.map(({ name }) => name),
      coverageSlot: coverage === undefined ? undefined : this.index,
      cuda: cuda?.settings.gpu ? { ...cuda.settings, isOnCard } : cuda?.settings,
      preload,
      job,
    };
    journal.order(launch);
    return {
      ...command,
      cwd: this.folders.scratch,
      descriptors: [job ? 'ignore' : 'pipe', journal.descriptor, coverage ?? 'ignore'],
    };
  }

  private async withServer<Result>(
    spec: LaunchSpec,
    use: (server: ForkServer) => Promise<Result>,
  ): Promise<Result> {
    for (let failures = 0; ; failures++) {
      try {
        return await use(await this.serverFor(spec));
      } catch (error) {
        if (this.closed) throw new ExecutorClosed();
        await this.servers.get(spec)?.close();
        this.servers.delete(spec);
        if (!(error instanceof ServerGone) || failures >= 2) throw error;
        // The target may have broken the server as it loaded. One that never loads it is safe from that.
        spec.preload = false;
      }
    }
  }

  private async serverFor(spec: LaunchSpec): Promise<ForkServer> {
    if (this.closed) throw new ExecutorClosed();
    const running = this.servers.get(spec);
    if (running) return running;
    const server = new ForkServer(this.launch(spec, SERVER_ARGUMENTS));
    this.servers.set(spec, server);
    await server.ready();
    if (this.closed) throw new ExecutorClosed();
    if (spec.preload) for (const name of fs.readdirSync(this.folders.scratch)) this.kept.add(name);
    return server;
  }

  private async inFork(server: ForkServer, job: Job, callMs: number, reuse: boolean): Promise<RawResult> {
    const rested = reuse ? this.resting.get(server) : undefined;
    const isUsable =
      rested && rested.entries.length < MOST_TASKS && isFit(rested.pid, this.config.options.memoryBytes);
    const history = isUsable ? rested.entries : [];
    if (reuse) this.resting.delete(server);
    this.journal.order(job);
    let pid = 0;
    const raw = await this.attend(job, callMs, true, (onStart) =>
      server.run(!reuse ? 'one-off' : isUsable ? 'resting' : 'new', (started) => onStart((pid = started))),
    );
    const rests = raw.status === undefined && raw.signal === undefined;
    if (rests && reuse) this.resting.set(server, { pid, entries: [...history, focusesOf(job)] });
    // What ended it before it began this job is no part of the job.
    if (isUsable && !rests && raw.head[WORD.beat] === 0) return this.inFork(server, job, callMs, reuse);
    return { ...raw, history: [...new Set(history.flat())] };
  }

  private async inFreshNode(
    spec: LaunchSpec,
    job: Job,
    callMs: number,
    nodeArgs: string[],
  ): Promise<RawResult> {
    const takesSamples =
      this.config.probe !== undefined && !(job.type === 'script' && job.mode === 'plain-script');
    for (let tries = 1; ; tries++) {
      const raw = await this.spawn(this.launch(spec, nodeArgs, job), job, callMs, takesSamples);
      if (raw.head[WORD.started] === 1) return raw;
      // A run that could not be made says nothing about the addon.
      if (tries === 2) throw failureToStart(raw);
    }
  }

  private async spawn(command: Command, job: Job, callMs: number, samples: boolean): Promise<RawResult> {
    const raw = await this.attend(job, callMs, samples, (onStart, onExit) => {
      const { child, ended } = startProcess(command);
      this.fresh = child.on('exit', onExit);
      if (child.pid !== undefined) onStart(child.pid);
      return ended;
    });
    if (raw.status === LAUNCHER_FAILED && raw.output.startsWith('binding-fuzz launcher:'))
      throw new UsageError(
        `The addon cannot be confined here: ${raw.output.trim()}. See binding-fuzz doctor.`,
      );
    return raw;
  }

  private async attend(
    job: Job,
    callMs: number,
    samples: boolean,
    start: (onStart: (pid: number) => void, onExit: () => void) => Promise<ProcessEnd>,
  ): Promise<RawResult> {
    const { journal, folders, config } = this;
    const began = runningTime();
    const limits = { callMs, memoryBytes: config.options.memoryBytes };
    let watchdog: ReturnType<typeof watch> | undefined;
    try {
      const ending = await (this.busy = start(
        (pid) =>
          (watchdog = watch(pid, journal, folders.scratch, limits, samples, () =>
            this.servers.forEach((server) => void server.close()),
          )),
        () => watchdog?.stop(),
      ));
      if (this.closed) throw new ExecutorClosed();
      const limit = watchdog?.stop();
      const said = readRawResult(journal, job.names, ending);
      const kept = withUnpackedKept(said, job.type === 'inspect', folders.scratch, config.scratch.path);
      this.hadFiles = emptyFolder(folders.scratch, this.kept);
      // A child that died by itself just as its time ran out was not ended by us.
      const raw = {
        ...said,
        ...kept,
        limit: ending.signal === 'SIGKILL' ? limit : undefined,
      };
      return maskResult({ ...raw, milliseconds: runningTime() - began }, config.secrets);
    } finally {
      watchdog?.stop();
    }
  }
}
