import { gist } from '../detect/crash/recognisers/normalise.js';
import type { Symptom } from '../detect/crash/same-fault.js';
import { blamedFrame, isLibraryFrame } from './frames.js';
import type { Finding } from './report.js';

export type LastingSymptom = Pick<Symptom, 'words' | 'nearNull' | 'access' | 'function' | 'statement'>;

/** What stays true of a finding when its addon is built again, and its lines and offsets move. */
export function lastingSymptomOf({
  kind,
  message,
  nearNull,
  access,
  frames,
  statement,
}: Finding): LastingSymptom {
  const frame = blamedFrame(frames);
  // Without lines, a name may be that of whichever function the code was inlined into.
  const name = frame?.line && !isLibraryFrame(frame) ? frame.function : undefined;
  // These are stopped at whichever line they have come to.
  const isPlaced = kind !== 'hang' && kind !== 'stack-overflow';
  const words = message.replace(/ \([^()]*:\d+\)$/, '');
  return {
    ...(kind === 'assertion' && { words }),
    // The rest of a panic's message holds the values of one run.
    ...(kind === 'panic' && { words: gist(words) }),
    // One call may leak several things. How much of each changes with the build.
    ...(kind === 'leak' && { words: words.replace(/[\d,.]+ |s(?= a call)/g, '') }),
    ...(nearNull !== undefined && { nearNull }),
    // An optimiser joins the read and the write of one null pointer.
    ...(access && !nearNull && { access }),
    ...(isPlaced && name && { function: name }),
    ...(isPlaced && statement && { statement }),
  };
}
