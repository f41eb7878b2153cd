// References that the addon still points to leak too, if they outgrow any cache and nothing could ask for their release.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Trial } from '../../protocol/watcher.js';
import type { MemoryProbe } from '../memory/probe.js';
import { blamedCall, isCommand, mayHoldHandle } from './blame.js';
import { PAUSES_MS, repeat, type Leak } from './leak.js';

/** No cache is believed to keep more JavaScript values for one and the same call. */
const LARGEST_CACHE = 20_000;

let comparesValues: boolean | undefined;

/** An addon that can tell a value again may release it when it is given that value. It imports or looks up the name. */
function mayKnowAgain(probePath: string | undefined): boolean {
  comparesValues ??= [...new Set(readFileSync('/proc/self/maps', 'utf8').match(/\/.*\.node$/gm))]
    .filter((path) => basename(path) !== basename(probePath ?? ''))
    .some((path) => readFileSync(path).includes('napi_strict_equals'));
  return comparesValues;
}

export async function searchHoarded(
  probe: MemoryProbe,
  trial: Trial,
  deadline: number,
  probePath?: string,
): Promise<Leak[]> {
  const most = () =>
    probe
      .holdings()
      .filter(({ resource }) => resource === 'references')
      .sort((one, other) => other.held - one.held)[0];
  if (!most() || mayKnowAgain(probePath)) return [];
  probe.trackHeap();
  const [first, second] = [await trial.run(), await trial.run()];
  const call = blamedCall(first, most()?.native);
  if (!call || isCommand(call) || mayHoldHandle(first, second, call)) return [];

  let runs = 2;
  for (let held = 0; held < LARGEST_CACHE;) {
    const batch = Math.min(runs, LARGEST_CACHE - held);
    await repeat(trial, batch);
    runs += batch;
    held = most()?.held ?? 0;
    if (held < runs || performance.now() > deadline) return [];
  }
  await trial.collect();
  await setTimeout(PAUSES_MS[1]);
  const left = most();
  if (!left || left.held < LARGEST_CACHE) return [];
  return [{ call, resource: 'references', site: left.site, count: Math.round(left.held / runs) }];
}
