import { spawn } from 'node:child_process';
import { once } from 'node:events';

const KEPT_HALF = 64 * 1024;

const clipped = (text) =>
  text.length > 2 * KEPT_HALF ? text.slice(0, KEPT_HALF) + text.slice(-KEPT_HALF) : text;

/** A child with its clock, which starts before the process does, and both ends of what it has printed. */
export function start(file, args, options) {
  const startedAt = performance.now();
  const child = spawn(file, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const started = {
    child,
    startedAt: performance.timeOrigin + startedAt,
    output: '',
    seconds: () => (performance.now() - startedAt) / 1000,
    ended: once(child, 'close').then(([status, signal]) => ({ status, signal, seconds: started.seconds() })),
  };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (started.output = clipped(started.output + text)));
  return started;
}
