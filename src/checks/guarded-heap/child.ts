import type { StartWatcher } from '../../protocol/watcher.js';
import { memoryProbeOf } from '../memory/probe.js';

export const start: StartWatcher = (child) => {
  const probe = memoryProbeOf(child);
  if (!probe.hookHeap()) return {};
  let isGuarding = false;

  function rest(): void {
    if (!isGuarding) return;
    isGuarding = false;
    probe.checkHeap();
    probe.restHeap();
  }

  return {
    beforeProgram({ watch }) {
      rest();
      isGuarding = watch?.heap !== undefined && !watch.check;
      if (isGuarding) probe.guardHeap(watch?.heap === 'before', watch?.exact ?? -1);
    },
    afterCall() {
      if (isGuarding) probe.checkHeap();
    },
    afterProgram: rest,
  };
};
