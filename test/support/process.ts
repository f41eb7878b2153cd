import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';

export interface Ended {
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface Started {
  child: ChildProcess;
  /** What it has printed so far. */
  printed: { stdout: string; stderr: string };
  ended: Promise<Ended>;
}

export function startNode(args: string[], options: SpawnOptions = {}): Started {
  // This variable alone would triple the time that Node takes to start.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...options.env };
  const child = spawn(process.execPath, args, { ...options, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const printed = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const)
    child[stream].setEncoding('utf8').on('data', (chunk) => (printed[stream] += chunk));
  const ended = new Promise<Ended>((resolve, reject) => {
    child.on('error', reject).on('close', (status, signal) => resolve({ status, signal, ...printed }));
  });
  return { child, printed, ended };
}

export const runNode = (args: string[], options?: SpawnOptions) => startNode(args, options).ended;

/** Resolves to true once `condition` holds, or to false if the process ends first. */
export async function whileRunning({ child }: Started, condition: () => boolean): Promise<boolean> {
  while (child.exitCode === null && child.signalCode === null) {
    if (condition()) return true;
    await setTimeout(20);
  }
  return false;
}
