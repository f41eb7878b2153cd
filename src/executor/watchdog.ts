// Ends a child that is stuck or takes too much.
import { readdirSync, readFileSync } from 'node:fs';
import type { ExitInfo } from '../protocol/exit-info.js';
import { PHASE, WORD } from '../protocol/journal-layout.js';
import { runningTime } from '../support/running-time.js';
import type { Journal } from './journal.js';
import { diskUse, MOST_SCRATCH_BYTES } from './scratch.js';

export interface Limits {
  callMs: number;
  memoryBytes: number;
}

const TICK_MS = 20;
const SAMPLE_MS = 30;
/** If a killed child's end is not reported by then, its fork server is stuck. */
const SILENCE_MS = 20_000;
const TICKS_PER_DISK_CHECK = 25;
/** Loading and the config file's set-up may take this long, whatever the limit of a call. */
export const START_MS = 15_000;
/** Nor is a garbage collection the addon's own time. */
const COLLECTION_MS = 1000;
const MOST_THREADS = 1024;
const MOST_SAMPLED = 24;

function signal(id: number, name: NodeJS.Signals): void {
  try {
    process.kill(id, name);
  } catch {
    // It has ended meanwhile.
  }
}

interface Status {
  memory: number;
  threads: number;
  descriptors: number;
}

export function parseStatus(text: string): Status {
  const field = (name: string) => Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0);
  // gVisor does not divide the resident memory by kind.
  const kibibytes = text.includes('RssAnon:') ? field('RssAnon') + field('RssShmem') : field('VmRSS');
  return {
    memory: 1024 * (kibibytes + field('VmSwap')),
    threads: field('Threads'),
    descriptors: field('FDSize'),
  };
}

function statusOf(pid: number): Status {
  try {
    return parseStatus(readFileSync(`/proc/${pid}/status`, 'latin1'));
  } catch {
    return { memory: 0, threads: 0, descriptors: Infinity };
  }
}

/** Whether a child is so far from every limit that its next job can be blamed for meeting one. */
export function isFit(pid: number, memoryBytes: number): boolean {
  const { memory, threads, descriptors } = statusOf(pid);
  return memory < memoryBytes / 6 && threads > 0 && threads < MOST_THREADS / 8 && descriptors <= 1024;
}

/** The probe answers this signal with the thread's stack. A thread's id directs it to that thread. */
function sampleThreads(pid: number): void {
  try {
    const threads = readdirSync(`/proc/${pid}/task`).map(Number);
    for (const thread of new Set([pid, ...threads.slice(-MOST_SAMPLED)])) signal(thread, 'SIGXCPU');
  } catch {
    // As above.
  }
}

/** `pid` must stay the child's until `stop` is called, which gives the limit that ended it, if one did. */
export function watch(
  pid: number,
  journal: Journal,
  scratch: string,
  limits: Limits,
  samples: boolean,
  onSilence: () => void,
): { stop(): ExitInfo['limit'] } {
  let exceeded: ExitInfo['limit'];
  let beat = 0;
  let beatAt = runningTime();
  let ticks = 0;

  function check(): ExitInfo['limit'] {
    const head = journal.head(WORD.counters);
    const now = runningTime();
    if (head[WORD.beat] !== beat) [beat, beatAt] = [head[WORD.beat]!, now];
    const phase = head[WORD.phase]!;
    const least = phase <= PHASE.setup ? START_MS : phase === PHASE.gc ? COLLECTION_MS : 0;
    // The word is the child's to corrupt.
    const allowanceMs = Math.min(head[WORD.allowance]!, START_MS);
    if (now - beatAt > Math.max(limits.callMs + allowanceMs, least)) return 'time';
    const { memory, threads } = statusOf(pid);
    if (memory > limits.memoryBytes) return 'memory';
    if (threads > MOST_THREADS) return 'threads';
    return ++ticks % TICKS_PER_DISK_CHECK === 0 && diskUse(scratch, MOST_SCRATCH_BYTES) > MOST_SCRATCH_BYTES
      ? 'disk'
      : undefined;
  }

  let timer = setInterval(() => {
    exceeded = check();
    if (!exceeded) return;
    clearInterval(timer);
    const isSampled = exceeded === 'time' && samples;
    if (isSampled) sampleThreads(pid);
    timer = setTimeout(
      () => {
        signal(pid, 'SIGKILL');
        timer = setTimeout(onSilence, SILENCE_MS);
      },
      isSampled ? SAMPLE_MS : 0,
    );
  }, TICK_MS);

  return { stop: () => (clearInterval(timer), exceeded) };
}
