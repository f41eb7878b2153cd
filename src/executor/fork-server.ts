// The supervisor's end of native/process/fork.cc.
import type { ChildProcess } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { CONTROL_FD } from '../protocol/journal-layout.js';
import type { ProcessEnd } from '../protocol/outcome.js';
import { signalName } from './crash-record.js';
import { startProcess, type Command } from './process.js';

const COMMANDS = { new: 'n', resting: 'c', 'one-off': 'o' };
const READY_MS = 60_000;

export class ServerGone extends Error {
  constructor(readonly ending: ProcessEnd) {
    super(
      `The fork server ended (${ending.signal ?? `status ${ending.status}`}).\n${ending.output.slice(-2000)}`,
    );
  }
}

export class ForkServer {
  private readonly child: ChildProcess;
  private readonly control: Duplex | undefined;
  private readonly ended: Promise<ProcessEnd>;
  private received = Buffer.alloc(0);
  private wake: (() => void) | undefined;
  private gone: Error | undefined;

  constructor(command: Command) {
    ({ child: this.child, ended: this.ended } = startProcess(command));
    this.control = this.child.stdio[CONTROL_FD] as Duplex | undefined;
    this.control?.on('error', () => undefined);
    this.control?.on('data', (chunk: Buffer) => {
      this.received = Buffer.concat([this.received, chunk]);
      this.wake?.();
    });
    const end = (error: Error) => ((this.gone = error), this.wake?.());
    this.ended.then((ending) => end(new ServerGone(ending)), end);
  }

  async ready(): Promise<void> {
    const timer = setTimeout(() => this.child.kill('SIGKILL'), READY_MS);
    await this.line().finally(() => clearTimeout(timer));
  }

  /** Has a child do the job that is in the journal. Its id stays its own until the next job. */
  async run(which: keyof typeof COMMANDS, onStart: (pid: number) => void): Promise<ProcessEnd> {
    this.control?.write(COMMANDS[which]);
    const pid = Number(/^started (\d+)$/.exec(await this.line())?.[1]);
    // Signalling 0 or less would reach a whole group.
    if (!(pid > 1)) throw new ServerGone({ output: 'It gave no process id.' });
    onStart(pid);
    const [status = -1, signal = 0, bytes = 0] = (await this.line()).split(' ').slice(1).map(Number);
    const output = await this.take(() => (this.received.length >= bytes ? bytes : -1));
    return {
      status: status < 0 ? undefined : status,
      signal: signal > 0 ? (signalName(signal) ?? `signal ${signal}`) : undefined,
      output,
    };
  }

  async close(): Promise<void> {
    // On that it ends its children and waits for them, which leaves no zombie where there is no init.
    this.control?.end();
    const timer = setTimeout(() => this.child.kill('SIGKILL'), 500);
    await this.ended.catch(() => undefined);
    clearTimeout(timer);
  }

  private async line(): Promise<string> {
    return (await this.take(() => this.received.indexOf('\n') + 1 || -1)).trimEnd();
  }

  private async take(lengthOf: () => number): Promise<string> {
    while (lengthOf() < 0) {
      if (this.gone) throw this.gone;
      await new Promise<void>((resolve) => (this.wake = resolve));
    }
    const length = lengthOf();
    const text = this.received.toString('utf8', 0, length);
    this.received = this.received.subarray(length);
    return text;
  }
}
