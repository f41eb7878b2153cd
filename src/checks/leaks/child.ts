import type { StartWatcher } from '../../protocol/watcher.js';
import { memoryProbeOf } from '../memory/probe.js';
import { checkLeak } from './find-leak.js';

export const start: StartWatcher = (child) => {
  const { cuda, checks } = child.launch;
  // The trial for device memory is part of the CUDA watcher, which knows the handles.
  if (cuda && !checks.includes('guarded-heap')) return {};
  const probe = memoryProbeOf(child);
  probe.hookHeap();
  return { trials: { leak: (trial) => checkLeak(probe, trial) } };
};
