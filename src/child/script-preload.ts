// Loaded with --require before a printed script. It confines the process and records its crash, and no more.
import { isMainThread } from 'node:worker_threads';
import { limitDeviceMemory } from '../detect/checks/cuda/memory-limit.js';
import { PHASE, WORD } from '../protocol/journal-layout.js';
import { markFinished } from '../protocol/journal-writer.js';
import { startChild } from './start.js';

const TICK_MS = 50;
/** An addon may keep the process alive by design. After so many idle ticks the script is taken to be over. */
const IDLE_TICKS = 12;

if (isMainThread) {
  // The time limit of a call starts when the addon has loaded.
  const child = startChild(() => {
    journal.words[WORD.phase] = PHASE.call;
    journal.words[WORD.beat]!++;
    journal.flush?.();
  });
  const { probe, journal, launch } = child;
  limitDeviceMemory(child);
  probe?.muteNatives(launch.job?.type === 'script' && launch.job.mode === 'muted-script');

  const lastsMs = launch.job?.type === 'script' ? launch.job.lastsMs : undefined;
  let idle = 0;
  let workers = 0;
  process.on('worker', (worker) => {
    workers++;
    worker.on('exit', () => workers--);
    journal.words[WORD.phase] = PHASE.exit;
  });
  let entered = 0;
  const tick = () => {
    const before = entered;
    entered = probe?.nativeCalls() ?? 0;
    idle = workers > 0 || entered !== before || probe?.pendingWork() ? 0 : idle + 1;
    if (lastsMs === undefined ? idle < IDLE_TICKS : performance.now() < lastsMs) return;
    markFinished(child.journal);
    (probe?.leave ?? process.exit)(0);
  };
  setInterval(tick, TICK_MS).unref();
  process.on('exit', () => {
    journal.words[WORD.phase] = PHASE.exit;
    markFinished(child.journal);
  });
}
