// A clock that stands still while this process does: in a paused container, under SIGSTOP, on a laptop that sleeps.
const TICK_MS = 250;
/** A longer silence, in which no work was done either, was a pause. */
const PAUSE_MS = 1000;

let last: { at: number; cpu: NodeJS.CpuUsage } | undefined;
let pausedMs = 0;

/** In milliseconds, for the time limits and the budgets. */
export function runningTime(): number {
  const at = performance.now();
  if (!last) setInterval(runningTime, TICK_MS).unref();
  else if (at - last.at < TICK_MS / 2) return at - pausedMs;
  else {
    const { user, system } = process.cpuUsage(last.cpu);
    const idleMs = at - last.at - (user + system) / 1000;
    if (idleMs > PAUSE_MS) pausedMs += idleMs - TICK_MS;
  }
  last = { at, cpu: process.cpuUsage() };
  return at - pausedMs;
}
