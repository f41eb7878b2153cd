// The detectors that live in the child.
import type { Call, Side, Watch } from '../program/program.js';
import type { BytesValue } from '../program/value.js';
import type { Child } from './start.js';
import type { Trial, Watcher } from './watcher.js';

export interface Instruments {
  watchers: Watcher[];
  /** Makes the bytes against a guard page. They are part of argument `position` of `call`, where there is one. */
  guard?: (value: BytesValue, side: Side, call: Call | undefined, position: number) => unknown;
  /** False for a buffer that is not guarded. */
  detach?: (buffer: ArrayBuffer) => boolean;
  checks: Partial<Record<NonNullable<Watch['check']>, (trial: Trial) => Promise<void>>>;
  /** The kind of handle that a number stands for. */
  handleKind?: (value: unknown) => string | undefined;
  coverage?: {
    sync(): void;
    fresh: Uint32Array;
    recordComparisons(on: boolean): void;
    takeComparisons(): [Uint8Array, Uint8Array][];
  };
}

export function createInstruments(child: Child): Instruments {
  void child;
  return { watchers: [], checks: {} };
}
