import type { CrashRecord, ExitInfo } from '../../protocol/exit-info.js';
import type { Recogniser } from './crash-log.js';
import type { Kind } from './kinds.js';

/** What a check adds to the reading of a crash. */
export interface CrashReader {
  /** The kinds of finding that it can give. */
  kinds: Record<string, Kind>;
  /** Names the crashes that the check itself brings about. It is asked before the general recognisers. */
  recognise?: Recogniser;
  /** Gives a better crash record than the probe's, where the check has one. */
  improveRecord?(exit: ExitInfo): CrashRecord | undefined;
}

/** What must be known of a child in order to read its crash. */
export interface CrashContext {
  /** Whether the module at this path is the addon or a library of its own. */
  isTarget: (module: string) => boolean;
  checks: readonly CrashReader[];
  /** Set when every child has a detector that no plain Node has, whatever a program asks for. */
  processDetector?: 'asan' | 'tsan' | 'ubsan' | 'cuda';
}
