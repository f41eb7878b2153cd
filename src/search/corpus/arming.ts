// A large binary has breakpoints only in the functions that have been reached. So the stored owners are first run in
// bulk, to show which those are, and most then need only one run that the search learns from.
import type { Executor } from '../../executor/executor.js';
import { ExecutorReproducer } from '../../executor/reproducer.js';
import { focusOf, type Program } from '../../program/program.js';
import { runningTime } from '../../support/running-time.js';
import type { Coverage } from '../../target/coverage/coverage.js';
import type { SurfaceState } from '../surface-state.js';

/** Each child stops once at every function, so few children are best. After a crash the rest is sent again. */
const BATCH = 1024;

/** It only saves time, so it passes over what crashes or stalls. Half of `mostMs` is for decoding. */
export async function armFor(
  owners: Map<SurfaceState, Program[]>,
  coverage: Coverage,
  executor: Executor,
  { timeoutMs, mostMs }: { timeoutMs: number; mostMs: number },
): Promise<void> {
  const began = runningTime();
  const runningMs = () => began + mostMs / 2 - runningTime();
  for (const [surface, all] of owners) {
    const reproducer = new ExecutorReproducer(executor, surface, timeoutMs);
    for (let left = all.filter((program) => surface.mayRun(program)); left.length > 0 && runningMs() > 0;) {
      const { run } = await reproducer.runFor(left.slice(0, BATCH), runningMs(), { covers: true });
      coverage.addLate(run.messages.flatMap((one) => (one.type === 'binary' ? one.path : [])));
      coverage.noteFunctions(executor.index);
      const stalled = run.exit?.limit && focusOf(left[run.index]);
      left = left.slice(run.index + 1).filter((program) => !stalled || focusOf(program) !== stalled);
    }
  }
  coverage.catchUp(began + mostMs - runningTime());
}
