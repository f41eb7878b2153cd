import type { Diagnosis } from '../../protocol/exit-info.js';
import { gist } from './normalise.js';
import { PAST_HELPERS, siteOf, type LineRecogniser, type Scene } from '../crash-log.js';

/** node-addon-api fails through `Error::Fatal`, `Error::New` and a method or two before the addon's own code. */
const DEPTH = PAST_HELPERS + 2;

function fatal(message: string, essence: string, scene: Scene): Diagnosis {
  const cause = `fatal-error ${essence}`;
  // The text may quote an argument, so the frames alone are the better site.
  const site = scene.targetFrames.length > 0 ? siteOf('fatal-error', scene, DEPTH) : cause;
  return { kind: 'fatal-error', message, site, cause };
}

/** `napi_fatal_error`, and V8's checks of how its API is used: `FATAL ERROR: location message`. */
export const fatalError: LineRecogniser = (line, _index, scene) => {
  const match = /FATAL ERROR: (.*)/.exec(line);
  return match ? fatal(match[0], gist(match[1] ?? ''), scene) : undefined;
};

/** V8's own checks: `# Fatal error in file, line N`, then `# message`. A release build leaves the file out. */
export const v8Fatal: LineRecogniser = (line, index, scene) => {
  const match = /^# (Fatal (?:error in|process out of memory|JavaScript invalid).*)/.exec(line);
  if (!match) return undefined;
  const heading = (match[1] ?? '').replace(/ in , line 0$/, ' in V8');
  const detail = /^# (.+)/.exec(scene.lines[index + 1] ?? '')?.[1];
  const essence = gist((detail ?? heading).replace('Check failed: ', ''));
  return fatal(detail ? `${heading}: ${detail}` : heading, essence, scene);
};
