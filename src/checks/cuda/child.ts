import { statSync } from 'node:fs';
import { WORD } from '../../protocol/journal-layout.js';
import { markFinished } from '../../protocol/journal-writer.js';
import type { StartWatcher } from '../../protocol/watcher.js';
import { checkDeviceLeak } from './device-leak.js';
import { IgnoredErrors } from './ignored-errors.js';
import { limitDeviceMemory } from './memory-limit.js';
import { cudaProbeOf, type HandleKind } from './probe.js';

/** No pointer or handle lies this low. */
const LOWEST_HANDLE = 0x10000;

export const start: StartWatcher = (child) => {
  const { journal, launch } = child;
  if (!launch.cuda?.gpu) return {};
  const { cupti, sanitizerLog } = launch.cuda;
  const probe = cudaProbeOf(child);
  limitDeviceMemory(child, launch.checks.includes('device-guards'));
  const errors = new IgnoredErrors(probe, () => probe.pendingWork());
  let logBytes = 0;
  const logSize = () => (sanitizerLog === undefined ? 0 : statSync(sanitizerLog).size);

  /** Returns only if the device is sound, so that this process can make more calls. */
  function waitForDevice(programEnded: boolean): void {
    if (!probe.cudaWait(programEnded)) {
      // The tool has written of a fault by the time the kernel ends, also of one that does not stop the kernel.
      if (logSize() <= logBytes) return;
      probe.cudaReportSanitizer();
    }
    // Nothing is to blame. A new context costs as much as a slow call, so the search avoids such programs alike.
    journal.send({ type: 'slow', index: journal.words[WORD.index]!, milliseconds: 0 });
    markFinished(journal);
    probe.leave(0);
  }

  /** What a number or bigint is to CUDA, if it is live. */
  function handleKind(value: unknown): HandleKind | undefined {
    if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) return undefined;
    const number = value as number | bigint;
    return number < LOWEST_HANDLE ? undefined : probe.cudaHandle(BigInt(number));
  }

  const seesLeaks = cupti !== undefined && launch.checks.includes('leaks');
  return {
    prepare() {
      const started = probe.cudaStart(true);
      if ('failure' in started) throw new Error(`The GPU cannot be used: ${started.failure}`);
      probe.cudaDescribeHostAccess();
      probe.cudaNameKernelInSamples();
      logBytes = logSize();
    },
    beforeProgram: (program) => errors.beforeProgram(program),
    afterCall(threw, result, args) {
      waitForDevice(false);
      errors.afterCall(threw, result, args);
    },
    afterProgram() {
      waitForDevice(true);
      errors.afterProgram();
    },
    handleKind,
    trials: seesLeaks ? { leak: (trial) => checkDeviceLeak(probe, trial, handleKind) } : undefined,
  };
};
