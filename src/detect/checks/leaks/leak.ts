import type { Trial, TrialCall } from '../../../protocol/watcher.js';
import type { Holding } from '../memory/probe.js';

/** What each run of a program leaves behind, from one stack. */
export interface Leak {
  call: TrialCall;
  resource: Holding['resource'];
  site: number;
  count: number;
  bytes?: number;
}

/** Time for threads that are about to end, and for what they close. */
export const PAUSES_MS = [1, 20, 200];

/** What the first runs must each leave behind for a program to be looked at. */
export const GLANCE_RUNS = 3;

/** Whether an export has kept a record for each run, by which another may later release what it took. */
export function keepsRecords(holdings: Holding[], native: string | undefined, runs: number): boolean {
  return holdings.some(
    (one) =>
      one.native === native &&
      !isLost(one, runs) &&
      // One array may hold all the records.
      (one.resource === 'memory'
        ? !one.isFromLibc && one.heldBytes >= 2 * runs
        : one.resource === 'references' && one.held >= runs),
  );
}

/** Old words in freed memory hide some blocks, so not all need be lost. Fewer than four do not show growth. */
export const isLost = ({ lost }: Holding, runs: number): boolean => lost >= Math.max(4, runs / 8);

export async function repeat(trial: Trial, times: number): Promise<void> {
  for (let run = 0; run < times; run++) await trial.run();
}
