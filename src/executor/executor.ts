// One child at a time, with a journal, a scratch folder and a fork server for each venue.
import type { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import type { SanitizerTool } from '../cuda/sanitizer.js';
import type { Job, Launch } from '../protocol/jobs.js';
import { WORD } from '../protocol/journal-layout.js';
import { LAUNCHER_FAILED } from '../sandbox/command.js';
import { UsageError } from '../support/usage-error.js';
import { prepareSanitizer, slowedMs, withSanitizerReport } from './device-sanitizer.js';
import { ForkServer, ServerGone } from './fork-server.js';
import { Journal } from './journal.js';
import { startProcess, type Command, type Ending } from './process.js';
import { interpret, readRemains, type Remains, type Run } from './run.js';
import { emptyFolder } from './scratch.js';
import { commandFor, INVOKER, SCRIPT_PRELOAD, type Setting, type Venue } from './executor-config.js';
import { isFit, watch } from './watchdog.js';

/** V8's helper threads would not survive a fork. Flags cost Node its cache of compiled code, so others get none. */
const SERVER_ARGUMENTS = [
  '--single-threaded',
  // V8 wakes its pool even so. In a child, waking one of several dead waiters blocks for ever in some glibcs.
  '--v8-pool-size=1',
  '--no-flush-bytecode',
  '--always-sparkplug',
  '--no-opt',
  INVOKER,
];
/** Bounds what a child gathers, and how far back the cause of its death can lie. */
const MOST_SLICES = 128;

/** Thrown by every job from `close` on, so that no killed child is taken for a crash. */
export class LaneClosed extends Error {}

export class Lane {
  private readonly journal: Journal;
  private readonly folders: { scratch: string; scripts: string };
  private readonly servers = new Map<Venue, ForkServer>();
  /** What a preloaded target wrote as it loaded, and may count on. */
  private readonly kept = new Set<string>();
  /** For each server, the child that has survived its slices and can take another, already warm. */
  private readonly resting = new Map<ForkServer, { pid: number; slices: number }>();
  private fresh: ChildProcess | undefined;
  /** The last job left files, which are now gone. */
  private hadFiles = false;
  private closed = false;
  private busy: Promise<unknown> | undefined;

  constructor(
    private readonly setting: Setting,
    readonly index: number,
  ) {
    const root = fs.mkdtempSync(join(setting.scratch.path, 'lane-'));
    this.folders = { scratch: join(root, 'scratch'), scripts: join(root, 'scripts') };
    for (const folder of Object.values(this.folders)) fs.mkdirSync(folder);
    this.journal = new Journal(root);
  }

  /** In a forked child, where there is a probe. */
  async run(venue: Venue, job: Job, callMs: number): Promise<Run> {
    return interpret(await this.perform(venue, job, callMs), job.names);
  }

  /** With `reuse`, in a child that has run such jobs before, if there is one. */
  async perform(venue: Venue, job: Job, callMs: number, reuse = false): Promise<Remains> {
    if (!this.setting.probe) return this.inFreshNode(venue, job, callMs, [INVOKER]);
    return this.withServer(venue, async (server) => {
      const remains = await this.inFork(server, job, callMs, reuse);
      // The files may be those of its setup, which only a new child makes again.
      if (reuse && this.hadFiles && venue.realm.config?.setup) this.resting.delete(server);
      return remains;
    });
  }

  /** Starts the venue's fork server ahead of its first job. Like a job, it needs the lane to itself. */
  async warm(venue: Venue): Promise<void> {
    if (this.setting.probe) await this.withServer(venue, () => Promise.resolve());
  }

  async runFresh(venue: Venue, job: Job, callMs: number): Promise<Run> {
    return interpret(await this.inFreshNode(venue, job, callMs, [INVOKER]), job.names);
  }

  /** In a fresh Node under compute-sanitizer. Undefined where that is not installed. */
  async performSanitized(
    venue: Venue,
    job: Job,
    callMs: number,
    tool: SanitizerTool,
  ): Promise<Remains | undefined> {
    const setup = prepareSanitizer(this.setting, tool, this.folders.scripts);
    if (!setup) return undefined;
    const command = this.launch(venue, [INVOKER], job, setup);
    const [file = command.file, ...args] = [...setup.prefix, command.file, ...command.args];
    return withSanitizerReport(
      await this.spawn({ ...command, file, args }, job, slowedMs(callMs), false),
      setup,
    );
  }

  async runScript(venue: Venue, script: string, callMs: number, muted = false): Promise<Run> {
    const file = join(this.folders.scripts, 'repro.cjs');
    fs.writeFileSync(file, script);
    const nodeArgs = ['--require', SCRIPT_PRELOAD, file];
    return interpret(
      await this.inFreshNode(venue, { type: 'script', names: [], muted }, callMs, nodeArgs),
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
    { realm, classes, preload }: Venue,
    nodeArgs: string[],
    job?: Job,
    cuda = this.setting.cuda?.setup,
  ): Command {
    if (this.closed) throw new LaneClosed();
    const { setting, journal } = this;
    const { confinement, ...command } = commandFor(setting, this.folders, nodeArgs, !job && !preload, cuda);
    const coverage = job ? undefined : setting.coverageDescriptor;
    const launch: Launch = {
      probe: setting.probe?.addon,
      confinement,
      realm,
      classes,
      techniques: setting.techniques,
      coverageLane: coverage === undefined ? undefined : this.index,
      cuda: cuda?.settings,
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
    venue: Venue,
    use: (server: ForkServer) => Promise<Result>,
  ): Promise<Result> {
    for (let failures = 0; ; failures++) {
      try {
        return await use(await this.serverFor(venue));
      } catch (error) {
        if (this.closed) throw new LaneClosed();
        await this.servers.get(venue)?.close();
        this.servers.delete(venue);
        if (!(error instanceof ServerGone) || failures >= 2) throw error;
        // The target may have broken the server as it loaded. One that never loads it is safe from that.
        venue.preload = false;
      }
    }
  }

  private async serverFor(venue: Venue): Promise<ForkServer> {
    if (this.closed) throw new LaneClosed();
    const running = this.servers.get(venue);
    if (running) return running;
    const server = new ForkServer(this.launch(venue, SERVER_ARGUMENTS));
    this.servers.set(venue, server);
    await server.ready();
    if (this.closed) throw new LaneClosed();
    if (venue.preload) for (const name of fs.readdirSync(this.folders.scratch)) this.kept.add(name);
    return server;
  }

  private async inFork(server: ForkServer, job: Job, callMs: number, reuse: boolean): Promise<Remains> {
    const rested = reuse ? this.resting.get(server) : undefined;
    const earlier =
      rested && rested.slices < MOST_SLICES && isFit(rested.pid, this.setting.options.memoryBytes)
        ? rested.slices
        : 0;
    if (reuse) this.resting.delete(server);
    this.journal.order(job);
    let pid = 0;
    const remains = await this.attend(job, callMs, true, (onStart) =>
      server.run(!reuse ? 'one-off' : earlier === 0 ? 'new' : 'resting', (started) =>
        onStart((pid = started)),
      ),
    );
    const rests = remains.status === undefined && remains.signal === undefined;
    if (rests && reuse) this.resting.set(server, { pid, slices: earlier + 1 });
    // What ended it before it began this job is no part of the job.
    if (earlier > 0 && !rests && remains.head[WORD.beat] === 0)
      return this.inFork(server, job, callMs, reuse);
    return { ...remains, earlier };
  }

  private async inFreshNode(venue: Venue, job: Job, callMs: number, nodeArgs: string[]): Promise<Remains> {
    return this.spawn(this.launch(venue, nodeArgs, job), job, callMs, this.setting.probe !== undefined);
  }

  private async spawn(command: Command, job: Job, callMs: number, samples: boolean): Promise<Remains> {
    const remains = await this.attend(job, callMs, samples, (onStart, onExit) => {
      const { child, ended } = startProcess(command);
      this.fresh = child.on('exit', onExit);
      if (child.pid !== undefined) onStart(child.pid);
      return ended;
    });
    if (remains.status === LAUNCHER_FAILED && remains.output.startsWith('binding-fuzz launcher:'))
      throw new UsageError(
        `The addon cannot be confined here: ${remains.output.trim()}. See binding-fuzz doctor.`,
      );
    return remains;
  }

  private async attend(
    job: Job,
    callMs: number,
    samples: boolean,
    start: (onStart: (pid: number) => void, onExit: () => void) => Promise<Ending>,
  ): Promise<Remains> {
    const { journal, folders, setting } = this;
    const began = performance.now();
    const limits = { callMs, memoryBytes: setting.options.memoryBytes };
    let watchdog: ReturnType<typeof watch> | undefined;
    try {
      const ending = await (this.busy = start(
        (pid) =>
          (watchdog = watch(pid, journal, folders.scratch, limits, samples, () =>
            this.servers.forEach((server) => void server.close()),
          )),
        () => watchdog?.stop(),
      ));
      if (this.closed) throw new LaneClosed();
      const limit = watchdog?.stop();
      this.hadFiles = emptyFolder(folders.scratch, this.kept);
      // A child that died by itself just as its time ran out was not ended by us.
      const remains = {
        ...readRemains(journal, job.names, ending),
        limit: ending.signal === 'SIGKILL' ? limit : undefined,
      };
      return { ...remains, milliseconds: performance.now() - began };
    } finally {
      watchdog?.stop();
    }
  }
}
