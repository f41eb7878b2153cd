import type { Trial } from '../../../protocol/watcher.js';
import type { MemoryProbe } from '../memory/probe.js';
import { runToBlame } from './blame.js';
import { count, COUNTED, outgrow } from './counted.js';
import { GLANCE_RUNS, repeat, type Leak } from './leak.js';
import { heldBy, searchLost } from './lost.js';

/** A check that has taken this long makes do with the runs that it has. */
const PATIENCE_MS = { first: 3000, least: 300 };

/** What this process has spent on the programs before. A batch of slow ones must not hold up the search. */
let spentMs = 0;

const deadlineFromNow = ({ jobMs = Infinity }: Trial) =>
  performance.now() + Math.max(PATIENCE_MS.least, Math.min(jobMs, PATIENCE_MS.first) - spentMs);

function report(probe: MemoryProbe, { call, site, ...amount }: Leak, isLast: boolean): never {
  const facts = { entry: call.entry, threw: Number(call.threw), ...amount, ...(isLast && { isLast: 1 }) };
  probe.siteVerdict('leaks', facts, site);
}

interface Occasion {
  /** Told of each entry that leaves something behind, since another entry may lose that in place of releasing it. */
  onKeeping?: (entry: string) => void;
  /** The process was started for this one program, so that there is time to be sure. */
  isConfirming?: boolean;
}

/** Gives a verdict if each run of the program loses something. */
export async function checkLeak(
  probe: MemoryProbe,
  trial: Trial,
  { onKeeping, isConfirming = false }: Occasion = {},
): Promise<void> {
  const began = performance.now();
  try {
    // Whatever starts lazily starts now.
    await trial.run();
    const before = COUNTED.map(count);
    probe.trackHeap();
    await repeat(trial, GLANCE_RUNS);
    const grown = () => COUNTED.filter((counted, index) => count(counted) - before[index]! >= GLANCE_RUNS);
    if (heldBy(probe, GLANCE_RUNS).length === 0 && grown().length === 0) return;

    await trial.collect();
    const held = heldBy(probe, GLANCE_RUNS);
    const holdsStill = held.length > 0;
    if (holdsStill && onKeeping) {
      const { blame } = await runToBlame(probe, trial);
      for (const keeper of held.map(blame)) if (keeper && !keeper.threw) onKeeping(keeper.entry);
    }
    let skip = trial.skip ?? 0;
    for (const counted of grown()) {
      const leak = await outgrow(probe, trial, counted, deadlineFromNow(trial));
      if (leak && skip-- === 0) report(probe, leak, !holdsStill);
    }
    const lost = holdsStill ? await searchLost(probe, trial, deadlineFromNow(trial), isConfirming) : [];
    // A stored program must still show its leak once an earlier one is fixed.
    const leak = lost[skip] ?? lost.at(-1);
    if (leak) report(probe, leak, leak === lost.at(-1));
  } finally {
    probe.restHeap();
    spentMs += performance.now() - began;
  }
}
