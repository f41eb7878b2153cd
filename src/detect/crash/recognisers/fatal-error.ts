import type { Diagnosis } from '../../../protocol/diagnosis.js';
import { PAST_HELPERS, siteOf, type CrashLog, type LineRecogniser } from '../crash-log.js';
import { gist } from './normalise.js';

/** node-addon-api fails through `Error::Fatal`, `Error::New` and a method or two before the addon's own code. */
const DEPTH = PAST_HELPERS + 2;

function fatal(message: string, essence: string, log: CrashLog): Diagnosis {
  const cause = `fatal-error ${essence}`;
  // The text may quote an argument, so the frames alone are the better site.
  const site = log.targetFrames.length > 0 ? siteOf('fatal-error', log, DEPTH) : cause;
  return { kind: 'fatal-error', message, site, cause };
}

/** `napi_fatal_error`, and V8's checks of how its API is used: `FATAL ERROR: location message`. */
export const fatalError: LineRecogniser = (line, _index, log) => {
  const match = /FATAL ERROR: (.*)/.exec(line);
  return match ? fatal(match[0], gist(match[1] ?? ''), log) : undefined;
};

/** V8's own checks: `# Fatal error in file, line N`, then `# message`. A release build leaves the file out. */
export const v8Fatal: LineRecogniser = (line, index, log) => {
  const match = /^# (Fatal (?:error in|process out of memory|JavaScript invalid).*)/.exec(line);
  if (!match) return undefined;
  const heading = (match[1] ?? '').replace(/ in , line 0$/, ' in V8');
  const detail = /^# (.+)/.exec(log.lines[index + 1] ?? '')?.[1];
  const essence = gist((detail ?? heading).replace('Check failed: ', ''));
  return fatal(detail ? `${heading}: ${detail}` : heading, essence, log);
};
