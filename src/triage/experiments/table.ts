// Every experiment, in the order in which they are made.
import { notText, rawAddress, shortBuffer, wrongType } from './arguments.js';
import type { Experiment } from './experiment.js';
import { foreignObject, foreignReceiver, otherType, unfitObject, unopened, withoutNew } from './objects.js';
import { afterClosing, afterSpoiling, collected, lockLeftHeld, midCall } from './steps.js';

/** Those that ask whether a value is of the wrong type come first, since any step may seem to matter to one that is. */
export const OF_THE_CALL: Experiment[] = [
  withoutNew,
  foreignReceiver,
  foreignObject,
  midCall,
  collected,
  wrongType,
  lockLeftHeld,
  afterClosing,
  shortBuffer,
  notText,
  rawAddress,
];

/** These swap objects, so they wait until it is known whether an argument's value decides. */
export const OF_ITS_OBJECTS: Experiment[] = [afterSpoiling, unopened, unfitObject, otherType];

/** These can name a misuse, which a finding needs for its id, so triage makes them before it knows much. */
export const EARLY = { beforeShrinking: [wrongType], onceSmall: [shortBuffer, rawAddress] };
