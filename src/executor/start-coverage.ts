import { openCoverage, type Coverage } from '../coverage/coverage.js';
import { inSharedMemory } from './journal.js';
import type { Session } from './session.js';

/** Must come before the first fork server starts, since that inherits the file. */
export function startCovering({ executorConfig: config }: Session): Coverage | undefined {
  if (config.techniques.includes('coverage'))
    config.coverage = inSharedMemory(config.scratch.path, openCoverage);
  return config.coverage;
}
