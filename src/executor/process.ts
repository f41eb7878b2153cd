import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import type { ProcessEnd } from '../protocol/outcome.js';
import { UsageError } from '../support/usage-error.js';

export interface Command {
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** From descriptor 3 on. */
  descriptors: ('pipe' | 'ignore' | number)[];
}

const KEPT_OUTPUT = 64 * 1024;

export function startProcess({ file, args, cwd, env, descriptors }: Command): {
  child: ChildProcess;
  ended: Promise<ProcessEnd>;
} {
  const stdio: StdioOptions = ['ignore', 'pipe', 'pipe', ...descriptors];
  // In a group of its own, so that Ctrl-C reaches the supervisor alone and is not taken for a crash.
  const child = spawn(file, args, { cwd, env, stdio, detached: process.platform !== 'win32' });
  let output = Buffer.alloc(0);
  const keep = (chunk: Buffer) => (output = Buffer.concat([output, chunk]).subarray(-KEPT_OUTPUT));
  child.stdout?.on('data', keep);
  child.stderr?.on('data', keep);
  const ended = new Promise<ProcessEnd>((resolve, reject) => {
    child.on('error', (error) => reject(new UsageError(`Cannot start ${file}: ${error.message}.`)));
    child.on('close', (status, signal) =>
      resolve({ status: status ?? undefined, signal: signal ?? undefined, output: output.toString() }),
    );
    // Without the sandbox, a process that the addon started may hold the pipes open.
    child.on('exit', () => setTimeout(() => child.stdio.forEach((stream) => stream?.destroy()), 200).unref());
  });
  return { child, ended };
}
