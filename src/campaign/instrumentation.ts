import { openCoverage, type Coverage } from '../coverage/coverage.js';
import { inSharedMemory } from '../supervisor/journal.js';
import type { Log } from '../support/log.js';
import type { Session } from './session.js';

/** Must come before the first fork server starts, since that inherits the file. */
export function startCovering({ setting }: Session, binaries: string[], log?: Log): Coverage | undefined {
  if (!setting.techniques.includes('coverage') || process.arch !== 'x64') return undefined;
  const coverage = inSharedMemory(setting.scratch.path, openCoverage);
  setting.coverageDescriptor = coverage.descriptor;
  for (const refused of coverage.add(binaries)) log?.warn(refused, 'no coverage');
  return coverage;
}
