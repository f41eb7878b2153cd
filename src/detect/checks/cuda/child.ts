import { statSync } from 'node:fs';
import { types } from 'node:util';
import { WORD } from '../../../protocol/journal-layout.js';
import { markFinished } from '../../../protocol/journal-writer.js';
import type { StartWatcher } from '../../../protocol/watcher.js';
import { checkDeviceLeak } from './device-leak.js';
import { IgnoredErrors } from './ignored-errors.js';
import { limitDeviceMemory } from './memory-limit.js';
import { cudaProbeOf, type HandleKind } from './probe.js';

/** No pointer or handle lies this low. */
const LOWEST_HANDLE = 0x10000;
/** The bits of `cudaWait`'s answer. */
const [SPENT, REACHED] = [1, 2];

/** PTX with a kernel, or an ELF file for the machine EM_CUDA. */
function isImage(value: string | Uint8Array): boolean {
  const text = typeof value === 'string' ? value : Buffer.from(value).toString('latin1');
  return text.includes('.entry ') || (text.startsWith('\x7fELF') && text[18] === '\xbe');
}

export const start: StartWatcher = (child) => {
  const { journal, launch } = child;
  if (!launch.cuda?.gpu) return {};
  const { cupti, sanitizerLog, isOnCard } = launch.cuda;
  const reachers = new Set<string>();
  const probe = cudaProbeOf(child);
  limitDeviceMemory(child, launch.checks.includes('device-guards'));
  const errors = new IgnoredErrors(probe, () => probe.pendingWork());
  let logBytes = 0;
  let isMuted = false;
  /** The program after which this process was of no further use. */
  let spentAt: number | undefined;
  const logSize = () => (sanitizerLog === undefined ? 0 : statSync(sanitizerLog).size);

  /** Within a program it returns only if the device is sound, so that this process can make more calls. */
  function waitForDevice(programEnded: boolean, entry?: string): void {
    const answer = probe.cudaWait(programEnded);
    if (answer & REACHED && entry !== undefined && !reachers.has(entry)) {
      reachers.add(entry);
      journal.send({ type: 'reached-cuda', entry });
    }
    if (!(answer & SPENT)) {
      // The tool has written of a fault by the time the kernel ends, also of one that does not stop the kernel.
      if (logSize() <= logBytes) return;
      probe.cudaReportSanitizer();
    }
    // Nothing is to blame. A new context costs as much as a slow call, so the search avoids such programs alike.
    spentAt = journal.words[WORD.index]!;
    journal.send({ type: 'slow', index: spentAt, milliseconds: 0 });
    // A program that only left too much behind, such as an open capture, is still worth learning from.
    if (!programEnded) leaveIfSpent();
  }

  function leaveIfSpent(): void {
    if (spentAt === undefined) return;
    journal.words[WORD.index] = Math.min(spentAt, journal.words[WORD.index]!);
    markFinished(journal);
    probe.leave(0);
  }

  /** What a number or bigint is to CUDA, if it is live, or what a text is. */
  function handleKind(value: unknown): HandleKind | undefined {
    if (typeof value === 'string' || types.isUint8Array(value)) return isImage(value) ? 'image' : undefined;
    if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) return undefined;
    const number = value as number | bigint;
    return number < LOWEST_HANDLE ? undefined : probe.cudaHandle(BigInt(number));
  }

  const seesLeaks = cupti !== undefined && launch.checks.includes('leaks');
  return {
    prepare() {
      const started = isOnCard || cupti === undefined ? probe.cudaStart(true) : undefined;
      if (started && 'failure' in started) throw new Error(`The GPU cannot be used: ${started.failure}`);
      probe.cudaDescribeHostAccess();
      probe.cudaDescribeArguments();
      probe.cudaNameKernelInSamples();
      logBytes = logSize();
    },
    beforeJob(isLoop) {
      leaveIfSpent();
      probe.cudaAllowForStart();
      if (isLoop !== isMuted) probe.cudaMute((isMuted = isLoop));
      // What the loading or the last job called is no entry's.
      probe.cudaWait(false);
    },
    beforeProgram(program) {
      leaveIfSpent();
      errors.beforeProgram(program);
    },
    beforeBurst: () => probe.cudaBeginBurst(),
    afterCall(threw, result, args, entry) {
      waitForDevice(false, entry);
      errors.afterCall(threw, result, args);
    },
    afterProgram() {
      waitForDevice(true);
      if (spentAt === undefined) errors.afterProgram();
    },
    isSetUp: () => probe.cudaHasContext(),
    handleKind,
    trials: seesLeaks ? { leak: (trial) => checkDeviceLeak(probe, trial, handleKind) } : undefined,
  };
};
