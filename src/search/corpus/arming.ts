// A large binary has breakpoints only in the functions that have been reached. So the stored owners are first run in
// bulk, to show which those are, and each then needs only one run that the search learns from.
import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer } from '../../executor/reproducer.js';
import type { Program } from '../../program/program.js';
import { runningTime } from '../../support/running-time.js';
import type { Coverage } from '../../target/coverage/coverage.js';
import type { SurfaceState } from '../surface-state.js';

/** Each child stops once at every function, so few children are best. After a crash the rest is sent again. */
const BATCH = 1024;

/** False if there was no time for all of them. A crash is left to the run that follows. */
export async function armFor(
  owners: Map<SurfaceState, Program[]>,
  coverage: Coverage,
  executor: Executor,
  { timeoutMs, mostMs }: { timeoutMs: number; mostMs: number },
): Promise<boolean> {
  const began = runningTime();
  // The other half is for decoding.
  const runningMs = () => began + mostMs / 2 - runningTime();
  const limitMs = Math.min(timeoutMs, mostMs / 2);
  let isWhole = true;
  for (const [surface, all] of owners) {
    const reproducer = new ExecutorReproducer(executor, surface, limitMs);
    const left = all.filter((program) => surface.mayRun(program));
    while (left.length > 0 && runningMs() > 0) {
      const { run } = await reproducer.runFor(left.slice(0, BATCH), runningMs(), { covers: true });
      coverage.addLate(run.messages.flatMap((one) => (one.type === 'binary' ? one.path : [])));
      coverage.noteFunctions(executor.index);
      left.splice(0, run.index + 1);
      if (run.exit?.limit === 'time' && limitMs < timeoutMs) isWhole = false;
    }
    isWhole &&= left.length === 0;
  }
  return coverage.armNoted(began + mostMs - runningTime()) && isWhole;
}
