import { openCoverage, type Coverage } from '../coverage/coverage.js';
import { inSharedMemory } from './journal.js';
import type { Session } from './session.js';

/** Must come before the first fork server starts, since that inherits the file. */
export function startCovering({ setting }: Session): Coverage | undefined {
  if (!setting.techniques.includes('coverage') || process.arch !== 'x64') return undefined;
  const coverage = inSharedMemory(setting.scratch.path, openCoverage);
  setting.coverageDescriptor = coverage.descriptor;
  return coverage;
}
