import type { StartWatcher } from '../../../protocol/watcher.js';
import { memoryProbeOf } from '../memory/probe.js';
import { checkUninitialised } from './compare-fills.js';

export const start: StartWatcher = (child) => {
  const probe = memoryProbeOf(child);
  probe.hookHeap();
  return { trials: { uninitialised: (trial) => checkUninitialised(probe, trial) } };
};
