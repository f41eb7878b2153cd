import { readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Trial, TrialCall } from '../../protocol/watcher.js';
import { NO_SITE, type Holding, type MemoryProbe } from '../memory/probe.js';
import { blamedCall, isCommand, mayHoldAddress, mayHoldHandle } from './blame.js';

const GLANCE_RUNS = 3;
/** Old words in freed memory still point to the first addresses that are reused, and hide the blocks there. */
const SEARCH_RUNS = 128;
const LOST_SHARE = 1 / 8;
/** Fewer do not show growth. */
const FEWEST_LOST = 4;
const MOST_GROWTH_BYTES = 256 << 20;
/** No cache is believed to keep more JavaScript values for one and the same call. */
const LARGEST_CACHE = 20_000;
/** A check that has taken this long makes do with the runs that it has. */
const PATIENCE_MS = { first: 3000, least: 300 };
/** Time for threads that are about to end, and for what they close. */
const PAUSES_MS = [1, 20, 200];

/** What the kernel counts. No pool is believed to grow beyond `beyond`, which a child's limits allow. */
const COUNTED = [
  { resource: 'descriptors', folder: '/proc/self/fd', beyond: 1100 },
  { resource: 'threads', folder: '/proc/self/task', beyond: 140 },
] as const;

type Counted = (typeof COUNTED)[number];

function count({ folder }: Counted): number {
  try {
    return readdirSync(folder).length;
  } catch {
    return 0;
  }
}

/** What this process has spent on the programs before. A batch of slow ones must not hold up the search. */
let spentMs = 0;

const deadlineFromNow = () => performance.now() + Math.max(PATIENCE_MS.least, PATIENCE_MS.first - spentMs);

async function repeat(trial: Trial, times: number): Promise<void> {
  for (let run = 0; run < times; run++) await trial.run();
}

/**
 * Memory and references leak when each run leaves some that nothing points to. The results stay alive meanwhile,
 * so what an open handle owns is reachable, as is what a cache or a list holds.
 */
async function searchLost(probe: MemoryProbe, trial: Trial): Promise<void> {
  const deadline = deadlineFromNow();
  const mostBytes = process.memoryUsage.rss() + MOST_GROWTH_BYTES;
  const runs: TrialCall[][] = [];
  probe.trackHeap();
  while (runs.length < SEARCH_RUNS && performance.now() < deadline && process.memoryUsage.rss() < mostBytes) {
    runs.push(await trial.run());
    if (runs.length === 2 && mayHoldAddress(runs[0]!, runs[1]!)) return;
  }
  const fewest = Math.max(FEWEST_LOST, runs.length * LOST_SHARE);
  const lost = () =>
    probe.holdings().filter((holding) => holding.held >= runs.length && holding.lost >= fewest);
  probe.markLost();
  if (lost().length === 0) return;
  // What is freed after all was not lost.
  await trial.collect();
  await setTimeout(PAUSES_MS[1]);
  const leaks = lost();
  const [first] = leaks;
  if (!first) return;
  const eachRun = ({ held }: Holding) => Math.max(1, Math.round(held / runs.length));
  const alike = leaks.filter(({ resource }) => resource === first.resource);
  const sum = (term: (leak: Holding) => number) =>
    Math.round(alike.reduce((all, leak) => all + term(leak), 0));
  const amount = { count: sum(eachRun), bytes: sum((leak) => (leak.lostBytes / leak.lost) * eachRun(leak)) };
  report(probe, blamedCall(runs[0]!, first.native), { resource: first.resource, ...amount }, first.site);
}

/** Nothing shows who knows of a descriptor or a thread. They leak when they outgrow any pool, and no handle is out. */
async function outgrow(probe: MemoryProbe, trial: Trial, counted: Counted): Promise<void> {
  const deadline = deadlineFromNow();
  const start = count(counted);
  probe.trackHeap();
  const first = await trial.run();
  const counts = [count(counted)];
  if (mayHoldHandle(first, await trial.run(() => counts.push(count(counted))))) return;
  const holdings = probe.holdings().filter(({ held }) => held >= 2);
  const own = holdings.find(({ resource }) => resource === counted.resource);
  // Without a record of its making, it is of the call in which the count rose, unless that came later.
  const risen = first.findLast((_, call) => counts[call + 1]! > counts[call]!);
  const blamed = (!own && risen) || blamedCall(first, own?.native);
  // Of a descriptor from `fopen`, the stack is that of its FILE.
  const source = own ?? holdings.find(({ native }) => blamedCall(first, native) === blamed);
  if (!blamed || isCommand(blamed)) return;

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
  for (const pause of PAUSES_MS) {
    await trial.collect();
    await setTimeout(pause);
    if (count(counted) - start < counted.beyond) return;
  }
  const amount = Math.max(1, Math.round((count(counted) - start) / runs));
  report(probe, blamed, { resource: counted.resource, count: amount }, source?.site ?? NO_SITE);
}

/** References that the addon still knows of leak too, if they outgrow any cache and nothing could ask for their release. */
async function outgrowReferences(probe: MemoryProbe, trial: Trial): Promise<void> {
  const deadline = deadlineFromNow();
  const most = () =>
    probe
      .holdings()
      .filter(({ resource }) => resource === 'references')
      .sort((one, other) => other.held - one.held)[0];
  probe.trackHeap();
  const first = await trial.run();
  if (mayHoldHandle(first, await trial.run())) return;
  const blamed = blamedCall(first, most()?.native);
  if (!blamed || isCommand(blamed)) return;

  let runs = 2;
  for (let held = 0; held < LARGEST_CACHE;) {
    const batch = Math.min(runs, LARGEST_CACHE - held);
    await repeat(trial, batch);
    runs += batch;
    held = most()?.held ?? 0;
    if (held < runs || performance.now() > deadline) return;
  }
  await trial.collect();
  await setTimeout(PAUSES_MS[1]);
  const left = most();
  if (left && left.held >= LARGEST_CACHE)
    report(probe, blamed, { resource: 'references', count: Math.round(left.held / runs) }, left.site);
}

function report(probe: MemoryProbe, call: TrialCall | undefined, facts: object, site: number): void {
  if (call) probe.siteVerdict('leaks', { entry: call.entry, threw: Number(call.threw), ...facts }, site);
}

/** Gives a verdict if each run of the program loses memory, references, descriptors or threads. */
export async function checkLeak(probe: MemoryProbe, trial: Trial): Promise<void> {
  const began = performance.now();
  try {
    // Whatever starts lazily starts now.
    await trial.run();
    const before = COUNTED.map(count);
    probe.trackHeap();
    await repeat(trial, GLANCE_RUNS);
    const grown = () => COUNTED.filter((counted, index) => count(counted) - before[index]! >= GLANCE_RUNS);
    const holds = () =>
      probe.holdings().some(({ resource, held }) => resource !== 'descriptors' && held >= GLANCE_RUNS);
    if (!holds() && grown().length === 0) return;

    await trial.collect();
    const holdsStill = holds();
    const holdsReferences = probe
      .holdings()
      .some(({ resource, held }) => resource === 'references' && held >= GLANCE_RUNS);
    for (const counted of grown()) await outgrow(probe, trial, counted);
    if (holdsStill) await searchLost(probe, trial);
    if (holdsReferences) await outgrowReferences(probe, trial);
  } finally {
    probe.restHeap();
    spentMs += performance.now() - began;
  }
}
