import { openCoverage, type Coverage } from '../coverage/coverage.js';
import { loadDecoder } from '../coverage/instructions.js';
import { inSharedMemory } from '../supervisor/journal.js';
import type { Log } from '../support/log.js';
import type { Session } from './session.js';

const covers = ({ setting }: Session) => setting.techniques.includes('coverage') && process.arch === 'x64';

/** For the time in which the supervisor waits for the first child. */
export function prepareCovering(session: Session): void {
  if (covers(session)) loadDecoder();
}

/** Must come before the first fork server starts, since that inherits the file. */
export function startCovering(session: Session, binaries: string[], log?: Log): Coverage | undefined {
  const { setting } = session;
  if (!covers(session)) return undefined;
  const coverage = inSharedMemory(setting.scratch.path, openCoverage);
  setting.coverageDescriptor = coverage.descriptor;
  for (const refused of coverage.add(binaries)) log?.warn(refused, 'no coverage');
  return coverage;
}
