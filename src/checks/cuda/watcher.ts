import { statSync } from 'node:fs';
import type { Probe } from '../../probe/probe.js';
import type { Trial, Watcher } from '../../protocol/watcher.js';
import { checkDeviceLeak } from './device-leak.js';
import { IgnoredErrors } from './ignored-errors.js';
import type { CudaProbe, CudaSettings, CudaUse, HandleKind } from './probe.js';

export interface CudaWatcher extends Watcher {
  /** `args`, as the call left them, lets it see a status that came out through one of them. */
  afterCall(threw: boolean, result: unknown, args?: unknown[]): void;
  /** Nothing is to blame, but this process is of no further use: make no more calls in it. */
  spent(): boolean;
  /** Without a GPU: whether CUDA has been called since this was last asked. With one, always false. */
  reachedCuda(): boolean;
  /** Runs the program many times, and ends the process if device memory grows with each. */
  checkDeviceLeak(trial: Trial): Promise<void>;
  /** What a number or bigint is to CUDA, if it is live. */
  isHandle(value: unknown): HandleKind | undefined;
}

/** No pointer or handle lies this low. */
const LOWEST_HANDLE = 0x10000;

/** Call it in the confined process that will make the calls, before the target loads. */
export function createCudaWatcher(probe: Probe, settings: CudaSettings): CudaWatcher {
  const cuda = probe as Probe & CudaProbe;
  return settings.gpu ? withGpu(cuda, settings) : withoutGpu(cuda, settings.use);
}

function withoutGpu(probe: CudaProbe, use: CudaUse): CudaWatcher {
  probe.cudaWatchReach(use === 'runtime');
  return {
    beforeProgram: () => void probe.cudaReached(),
    afterCall() {},
    spent: () => false,
    // Calls straight into the driver pass nothing that could be watched.
    reachedCuda: () => probe.cudaReached() || use === 'driver',
    checkDeviceLeak: () => Promise.resolve(),
    isHandle: () => undefined,
  };
}

function withGpu(probe: Probe & CudaProbe, settings: CudaSettings & { gpu: true }): CudaWatcher {
  probe.cudaLimit(settings.memoryBytes, settings.redZones);
  if (settings.cupti !== undefined && !probe.cudaObserve(settings.cupti))
    throw new Error(`CUPTI (${settings.cupti}) does not start in a child, so --gpu-memory would not hold`);
  const errors = new IgnoredErrors(probe, () => probe.pendingWork());
  let spent = false;
  let logBytes = 0;
  const logSize = () => (settings.sanitizerLog === undefined ? 0 : statSync(settings.sanitizerLog).size);

  function waitForDevice(programEnded: boolean): void {
    spent = probe.cudaWait(programEnded);
    // The tool has written of a fault by the time the kernel ends, also of one that does not stop the kernel.
    if (spent || logSize() <= logBytes) return;
    probe.cudaReportSanitizer();
    spent = true;
  }

  function isHandle(value: unknown): HandleKind | undefined {
    if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) return undefined;
    const number = value as number | bigint;
    return number < LOWEST_HANDLE ? undefined : probe.cudaHandle(BigInt(number));
  }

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
      if (!spent) errors.afterCall(threw, result, args);
    },
    afterProgram() {
      waitForDevice(true);
      if (!spent) errors.afterProgram();
    },
    spent: () => spent,
    reachedCuda: () => false,
    checkDeviceLeak: (trial) =>
      settings.cupti === undefined ? Promise.resolve() : checkDeviceLeak(probe, trial, isHandle),
    isHandle,
  };
}
