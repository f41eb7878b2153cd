import { WORD } from '../../protocol/journal-layout.js';
import type { Instruments } from '../../child/instruments.js';
import { markFinished, type Child } from '../../child/start.js';
import type { CudaSettings } from './probe.js';
import { createCudaWatcher } from './watcher.js';

/** For a process that makes no checks: `--gpu-memory` holds there too. */
export function capDeviceMemory({ probe, launch: { cuda } }: Child): void {
  if (probe && cuda?.gpu) createCudaWatcher(probe, { ...cuda, redZones: false });
}

export function watchDevice(instruments: Instruments, child: Child, settings: CudaSettings): void {
  const { journal, probe, launch } = child;
  const cuda = createCudaWatcher(probe!, settings);
  const reached = new Set<string>();

  /** A new context costs as much as a slow call, so the search avoids such programs as it does those. */
  function leaveIfSpent(): void {
    if (!cuda.spent()) return;
    journal.send({ type: 'slow', index: journal.words[WORD.index]!, milliseconds: 0 });
    markFinished(child);
    probe!.leave(0);
  }

  instruments.watchers.push({
    prepare: () => cuda.prepare?.(),
    beforeProgram: (program) => cuda.beforeProgram?.(program),
    afterCall(threw, result, args, entry) {
      cuda.afterCall(threw, result, args);
      leaveIfSpent();
      if (settings.gpu || !cuda.reachedCuda() || entry === undefined || reached.has(entry)) return;
      reached.add(entry);
      journal.send({ type: 'no-gpu', entry });
    },
    afterProgram() {
      cuda.afterProgram?.();
      leaveIfSpent();
    },
  });
  instruments.handleKind = (value) => cuda.isHandle(value);
  if (settings.gpu && launch.techniques.includes('leaks'))
    instruments.checks.leak = (trial) => cuda.checkDeviceLeak(trial);
}
