// No pointer leads to a descriptor or a thread. They leak when they outgrow any pool, and nothing could close them.
import { readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Trial } from '../../../protocol/watcher.js';
import { NO_SITE, type MemoryProbe } from '../memory/probe.js';
import { blamedCall, isCommand, mayHoldHandle } from './blame.js';
import { GLANCE_RUNS, keepsRecords, PAUSES_MS, repeat, type Leak } from './leak.js';

/** What the kernel counts. No pool is believed to grow beyond `beyond`, which a child's limits allow. */
export const COUNTED = [
  { resource: 'descriptors', folder: '/proc/self/fd', beyond: 1100 },
  { resource: 'threads', folder: '/proc/self/task', beyond: 140 },
] as const;

type Counted = (typeof COUNTED)[number];

export function count({ folder }: Counted): number {
  try {
    return readdirSync(folder).length;
  } catch {
    return 0;
  }
}

export async function outgrow(
  probe: MemoryProbe,
  trial: Trial,
  counted: Counted,
  deadline: number,
): Promise<Leak | undefined> {
  const start = count(counted);
  probe.trackHeap();
  const first = await trial.run();
  const counts: number[] = [];
  const second = await trial.run((made) => (counts[made] = count(counted)));
  const holdings = probe.holdings().filter(({ held }) => held >= 2);
  const own = holdings.find(({ resource }) => resource === counted.resource);
  // Without a record of its making, it is of the call in which the count rose.
  const risen = first.findLast((_, call) => counts[call + 1]! > counts[call]!);
  const blamed = (!own?.native && risen) || blamedCall(first, own?.native);
  // Of a descriptor from `fopen`, the stack is that of its FILE.
  const source =
    own ??
    [...holdings.filter(({ isFromLibc }) => isFromLibc), ...holdings].find(
      ({ native }) => blamedCall(first, native) === blamed,
    );
  if (!blamed || isCommand(blamed) || mayHoldHandle(first, second, blamed)) return;

  let runs = 2;
  for (let grown = 0; grown < counted.beyond;) {
    // Counting takes longer as there is more to count.
    const batch = Math.max(GLANCE_RUNS, runs >> 3);
    await repeat(trial, batch);
    runs += batch;
    const before = grown;
    grown = count(counted) - start;
    if (grown <= before || performance.now() > deadline) return;
  }
  // A thread itself points to its record, so that shows nothing.
  if (counted.resource === 'descriptors' && source && keepsRecords(probe.holdings(), source.native, runs)) {
    await trial.collect();
    probe.markLost();
    if (keepsRecords(probe.holdings(), source.native, runs)) return;
  }
  for (const pause of PAUSES_MS) {
    await trial.collect();
    await setTimeout(pause);
    if (count(counted) - start < counted.beyond) return;
  }
  const each = Math.max(1, Math.round((count(counted) - start) / runs));
  return { call: blamed, resource: counted.resource, site: source?.site ?? NO_SITE, count: each };
}
