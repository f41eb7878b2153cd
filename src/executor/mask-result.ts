import type { Secrets } from './sandbox/secrets.js';
import { rewriteMessages } from './message-schema.js';
import type { RawResult } from './run.js';

/** What a child said, as the rest of the run may see it. A config is masked later, once it has been checked. */
export function maskResult(raw: RawResult, secrets: Secrets): RawResult {
  if (secrets.areNone) return raw;
  const log = rewriteMessages(raw.log, (message) =>
    message.type === 'config' ? message : secrets.mask(message),
  );
  return { ...raw, log, output: secrets.output(raw.output) };
}
