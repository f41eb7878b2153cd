import { inspect, types } from 'node:util';
import type { Trial, TrialCall } from '../../../protocol/watcher.js';
import { contents } from './contents.js';
import type { CudaProbe } from './probe.js';

/** Memory must have grown with every run at each of these counts. A cache or a pool levels off before. */
const CHECKPOINTS = [2, 8, 64, 1024];
/** Enough, where the cap ends the series early. */
const FEWEST_RUNS = 32;

function isOpaque(value: unknown): boolean {
  if (typeof value === 'function' || types.isExternal(value)) return true;
  if (typeof value !== 'object' || value === null) return false;
  if (types.isProxy(value)) return true;
  const isData = Array.isArray(value) || ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value);
  return !isData && Object.getPrototypeOf(value) !== Object.prototype;
}

/**
 * What JavaScript got, with CUDA's own handles blanked. Undefined if it got something that may own memory
 * until it is closed. An index into a table of the addon's shows by differing from run to run.
 */
function fingerprint(calls: TrialCall[], isHandle: (value: unknown) => unknown): string | undefined {
  const values = calls.flatMap(({ threw, result, args }) => [
    ...(threw ? [] : contents(result)),
    ...args.flatMap((arg) => [...contents(arg)]),
  ]);
  if (values.some(isOpaque)) return undefined;
  const primitives = values.filter((value) => typeof value !== 'object');
  return primitives.map((value) => inspect(isHandle(value) ?? value)).join();
}

/** Ends the process if each run of the program leaves memory that nothing in JavaScript could free. */
export async function checkDeviceLeak(
  probe: CudaProbe,
  trial: Trial,
  isHandle: (value: unknown) => unknown,
): Promise<void> {
  const expected = fingerprint(await trial.run(), isHandle);
  if (expected === undefined) return;
  const start = probe.cudaBlocks(Number.MAX_SAFE_INTEGER);
  let runs = 0;
  for (const checkpoint of CHECKPOINTS) {
    let capped = false;
    while (runs < checkpoint) {
      const found = fingerprint(await trial.run(), isHandle);
      capped = probe.cudaBlocks(Number.MAX_SAFE_INTEGER).refusals > start.refusals;
      if (capped) break;
      if (found !== expected) return;
      runs++;
    }
    if (probe.cudaBlocks(start.serial).kept < runs) return;
    await trial.collect();
    if (probe.cudaBlocks(start.serial).kept < runs) return;
    if (capped) break;
  }
  if (runs >= FEWEST_RUNS) probe.cudaReportLeak(runs);
}
