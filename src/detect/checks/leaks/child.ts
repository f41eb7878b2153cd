import type { StartWatcher } from '../../../protocol/watcher.js';
import { memoryProbeOf } from '../memory/probe.js';
import { checkLeak } from './find-leak.js';

export const start: StartWatcher = (child) => {
  // The trial for device memory is part of the CUDA watcher, which knows the handles.
  if (child.launch.cuda?.gpu) return {};
  const probe = memoryProbeOf(child);
  probe.hookHeap();
  const onKeeping = (entry: string) => child.journal.send({ type: 'keeps', entry });
  const isConfirming = child.launch.job !== undefined;
  return { trials: { leak: (trial) => checkLeak(probe, trial, { onKeeping, isConfirming }) } };
};
