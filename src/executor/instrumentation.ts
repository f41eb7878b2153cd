import { openCoverage, type Coverage } from '../coverage/coverage.js';
import { inSharedMemory } from './journal.js';
import type { Session } from './session.js';

/** Must come before the first fork server starts, since that inherits the file. */
export function startCovering({ executorConfig }: Session): Coverage | undefined {
  if (!executorConfig.techniques.includes('coverage') || process.arch !== 'x64') return undefined;
  const coverage = inSharedMemory(executorConfig.scratch.path, openCoverage);
  executorConfig.coverageDescriptor = coverage.descriptor;
  return coverage;
}
