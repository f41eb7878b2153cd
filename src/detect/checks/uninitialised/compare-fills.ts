import type { Trial } from '../../../protocol/watcher.js';
import { isSame, type Leaf, outputsOf } from '../memory/outputs.js';
import { type MemoryProbe, NO_SITE } from '../memory/probe.js';

/** They differ in every bit, and as flags. */
const PATTERNS = [0x00, 0xff] as const;
/**
 * The pattern of each further run, in no rhythm that a counter or a toggle could share. A random bit follows it
 * once in 2^32 times, and most candidates are cleared by the first.
 */
const ORDER = [...'10001101110010100001111011010011'].map(Number);
const MOST_SITES_TRIED = 64;

interface Output {
  entry: string;
  leaves: Map<string, Leaf>;
}

/** An output that has so far been the same whenever the pattern was. */
interface Candidate {
  call: number;
  path: string;
  /** What it was under each pattern. */
  values: [Leaf, Leaf];
  /** For bytes, the places in doubt, so that a random nonce does not hide the rest. */
  places?: number[];
}

function candidatesOf(first: Output[], second: Output[]): Candidate[] {
  return first.flatMap(({ leaves }, call) =>
    [...leaves].flatMap(([path, left]): Candidate[] => {
      const right = second[call]?.leaves.get(path);
      if (isSame(left, right)) return [];
      const candidate: Candidate = { call, path, values: [left, right] };
      if (left instanceof Uint8Array && right instanceof Uint8Array && left.length === right.length) {
        candidate.places = [];
        for (let at = 0; at < left.length; at++) if (left[at] !== right[at]) candidate.places.push(at);
      }
      return [candidate];
    }),
  );
}

/** What is left of a candidate after a run in which it should have had its value under `pattern`. */
function narrow(candidate: Candidate, outputs: Output[], pattern: number): Candidate | undefined {
  const value = outputs[candidate.call]?.leaves.get(candidate.path);
  const expected = candidate.values[pattern];
  if (!candidate.places) return isSame(value, expected) ? candidate : undefined;
  if (!(value instanceof Uint8Array && expected instanceof Uint8Array)) return undefined;
  const places = candidate.places.filter((at) => value[at] === expected[at]);
  return places.length > 0 ? { ...candidate, places } : undefined;
}

/** A compiler leaves a gap only after a member, and only up to the next multiple of 4 or 8 bytes. */
function mayBePadding({ places, values: [bytes] }: Candidate): boolean {
  const size = (bytes as Uint8Array | undefined)?.length ?? 0;
  if (!places || size % 4 !== 0 || places.length * 2 > size) return false;
  const unset = new Set(places);
  const word = size % 8 === 0 ? 8 : 4;
  return places.every((at) => at % word !== 0 && ((at + 1) % 4 === 0 || unset.has(at + 1)));
}

/** Gives a verdict if an output of the program changes with the heap's fill pattern, and with nothing else. */
export async function checkUninitialised(probe: MemoryProbe, trial: Trial): Promise<void> {
  async function run(pattern: number, site = NO_SITE, slackPattern = pattern): Promise<Output[]> {
    if (!probe.fillHeap(PATTERNS[pattern]!, PATTERNS[slackPattern]!, site)) return [];
    const outcomes = await trial.run();
    return outcomes.map((outcome) => ({ entry: outcome.entry, leaves: outputsOf(outcome) }));
  }

  async function siteOf(candidate: Candidate): Promise<number> {
    const sites = Math.min(probe.heapSites(), MOST_SITES_TRIED);
    for (let site = 0; site < sites; site++) if (narrow(candidate, await run(1, site), 1)) return site;
    return NO_SITE;
  }

  probe.restHeap();
  try {
    const first = await run(0);
    if (probe.heapSites() === 0) return;
    let candidates = candidatesOf(first, await run(1));
    for (const pattern of ORDER) {
      if (candidates.length === 0) return;
      const outputs = await run(pattern);
      candidates = candidates.flatMap((candidate) => narrow(candidate, outputs, pattern) ?? []);
    }
    const candidate = candidates.find((one) => !mayBePadding(one)) ?? candidates[0];
    if (!candidate) return;
    const { call, path, places, values } = candidate;
    const extent = places && {
      bytes: places.length,
      offset: places[0]!,
      size: (values[0] as Uint8Array).length,
      ...(mayBePadding(candidate) && { padding: 1 }),
    };
    const site = await siteOf(candidate);
    // With the block cleared, only the bytes past its end can still show.
    const isPastEnd = site !== NO_SITE && narrow(candidate, await run(0, site, 1), 1);
    const facts = {
      entry: first[call]!.entry,
      output: path,
      ...extent,
      ...(isPastEnd && { past: probe.filledSizes().join() }),
    };
    probe.siteVerdict('uninitialised', facts, site);
  } finally {
    probe.restHeap();
  }
}
