import { openCoverage, type Coverage } from '../target/coverage/coverage.js';
import { decoderFailure } from '../target/coverage/x64/decode.js';
import { inSharedMemory } from './journal.js';
import type { Session } from './session.js';

/** Must come before the first fork server starts, since that inherits the file. */
export function startCovering(
  { executorConfig: config }: Session,
  warn: (message: string) => void = () => undefined,
): Coverage | undefined {
  if (!config.techniques.includes('coverage')) return undefined;
  const failure = decoderFailure();
  if (!failure) return (config.coverage = inSharedMemory(config.scratch.path, openCoverage));
  config.techniques = config.techniques.filter((name) => name !== 'coverage');
  warn(`The run went on without coverage: ${failure}.`);
  return undefined;
}
