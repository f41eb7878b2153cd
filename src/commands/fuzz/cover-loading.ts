// The search watches only calls. What an addon runs as it loads has been tested too, and is counted here.
import type { Coverage } from '../../target/coverage/coverage.js';
import type { LaunchSpec } from '../../executor/executor-config.js';
import type { Executor } from '../../executor/executor.js';
import { START_MS } from '../../executor/watchdog.js';

/** In a large binary one load shows which functions run, and the next which of their blocks. */
const MOST_LOADS = 3;

export async function coverLoading(executor: Executor, spec: LaunchSpec, coverage: Coverage): Promise<void> {
  for (let load = 0; load < MOST_LOADS; load++) {
    const armedBefore = coverage.armedCount();
    await executor.runFresh(spec, { type: 'load', names: [] }, START_MS);
    coverage.takeGain(executor.index);
    if (coverage.armedCount() === armedBefore) return;
  }
}
