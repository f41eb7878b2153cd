// One child at a time, with a journal, a scratch folder and a fork server for each venue.
import type { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import type { Job, Launch } from '../journal/jobs.js';
import { LAUNCHER_FAILED } from '../sandbox/command.js';
import { UsageError } from '../support/usage-error.js';
import { ForkServer, ServerGone } from './fork-server.js';
import { Journal } from './journal.js';
import { startProcess, type Command, type Ending } from './process.js';
import { interpret, readRemains, type Remains, type Run } from './run.js';
import { emptyFolder } from './scratch.js';
import { commandFor, INVOKER, SCRIPT_PRELOAD, type Setting, type Venue } from './setting.js';
import { watch } from './watchdog.js';

/** Thrown by every job from `close` on, so that no killed child is taken for a crash. */
export class LaneClosed extends Error {}

export class Lane {
  private readonly journal: Journal;
  private readonly folders: { scratch: string; scripts: string };
  private readonly servers = new Map<Venue, ForkServer>();
  /** What a preloaded target wrote as it loaded, and may count on. */
  private readonly kept = new Set<string>();
  private fresh: ChildProcess | undefined;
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

  async perform(venue: Venue, job: Job, callMs: number): Promise<Remains> {
    if (!this.setting.probe) return this.inFreshNode(venue, job, callMs, ['--expose-gc', INVOKER]);
    for (let failures = 0; ; failures++) {
      try {
        const server = await this.serverFor(venue);
        this.journal.order(job);
        return await this.attend(job, callMs, (onStart) => server.run(onStart));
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

  async runFresh(venue: Venue, job: Job, callMs: number): Promise<Run> {
    return interpret(await this.inFreshNode(venue, job, callMs, ['--expose-gc', INVOKER]), job.names);
  }

  async runScript(venue: Venue, script: string, callMs: number, muted = false): Promise<Run> {
    const file = join(this.folders.scripts, 'repro.cjs');
    fs.writeFileSync(file, script);
    const nodeArgs = ['--expose-gc', '--require', SCRIPT_PRELOAD, file];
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

  private launch({ realm, classes, preload }: Venue, nodeArgs: string[], job?: Job): Command {
    if (this.closed) throw new LaneClosed();
    const { setting, journal } = this;
    const { confinement, ...command } = commandFor(setting, this.folders, nodeArgs, !job && !preload);
    const coverage = job ? undefined : setting.coverageDescriptor;
    const launch: Launch = {
      probe: setting.probe?.addon,
      confinement,
      realm,
      classes,
      techniques: setting.techniques,
      coverageLane: coverage === undefined ? undefined : this.index,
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

  private async serverFor(venue: Venue): Promise<ForkServer> {
    if (this.closed) throw new LaneClosed();
    const running = this.servers.get(venue);
    if (running) return running;
    const server = new ForkServer(this.launch(venue, ['--single-threaded', '--expose-gc', INVOKER]));
    this.servers.set(venue, server);
    await server.ready();
    if (this.closed) throw new LaneClosed();
    if (venue.preload) for (const name of fs.readdirSync(this.folders.scratch)) this.kept.add(name);
    return server;
  }

  private async inFreshNode(venue: Venue, job: Job, callMs: number, nodeArgs: string[]): Promise<Remains> {
    const command = this.launch(venue, nodeArgs, job);
    const remains = await this.attend(job, callMs, (onStart, onExit) => {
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
    start: (onStart: (pid: number) => void, onExit: () => void) => Promise<Ending>,
  ): Promise<Remains> {
    const { journal, folders, setting } = this;
    const began = performance.now();
    const limits = { callMs, memoryBytes: setting.options.memoryBytes };
    let watchdog: ReturnType<typeof watch> | undefined;
    try {
      const ending = await (this.busy = start(
        (pid) => (watchdog = watch(pid, journal, folders.scratch, limits, setting.probe !== undefined)),
        () => watchdog?.stop(),
      ));
      if (this.closed) throw new LaneClosed();
      const limit = watchdog?.stop();
      emptyFolder(folders.scratch, this.kept);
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
