import type { Family } from '../../program/family.js';
import type { Path } from '../../program/places.js';
import type { Step } from '../../program/program.js';

/** The one thing in a script without which its fault does not occur. */
export type Reason =
  | { type: 'without new' }
  | { type: 'foreign receiver'; isTried: boolean }
  | { type: 'foreign object'; entry: string; position: number; given: string; right: string }
  | { type: 'wrong type'; path: Path; right: Family }
  | { type: 'half-made'; maker: string; opener?: string }
  | { type: 'after call'; entry: string }
  | { type: 'left behind'; call: string; isLock: boolean }
  | { type: 'mid-call'; step: Step }
  | { type: 'collected' }
  | { type: 'short buffer' }
  | { type: 'not text' };

/** A reason, and whether the script ran clean without it, rather than into another fault. */
export interface Cure {
  reason: Reason;
  isClean: boolean;
}
