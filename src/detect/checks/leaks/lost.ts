// Memory, references and async work leak when each run leaves some that nothing points to.
import { setTimeout } from 'node:timers/promises';
import type { Trial, TrialCall } from '../../../protocol/watcher.js';
import type { Holding, MemoryProbe } from '../memory/probe.js';
import { heldByKey, keyOf, mayHoldAddress, runToBlame, type Blame } from './blame.js';
import { GLANCE_RUNS, isLost, keepsRecords, PAUSES_MS, type Leak } from './leak.js';

/** Old words in freed memory still point to the first addresses that are reused, and hide the blocks there. */
const LEAST_RUNS = 128;
/** The call that keeps things goes on, so that a cache fills and shows whether it loses what it evicts. */
const FILLING = { runs: 4096, cpuMs: 60 };
/** So does a leak that is being confirmed: a cache whose pointers we cannot see stops growing when it is full. */
const DOUBTING = { runs: 4096, cpuMs: 400 };
const MOST_HELD = 50_000;
const MOST_GROWTH_BYTES = 256 << 20;

const isSought = ({ resource }: Holding) => resource !== 'descriptors' && resource !== 'threads';

/** The resources whose number may be growing with the runs. */
export const heldBy = (probe: MemoryProbe, runs: number): Holding[] =>
  probe.holdings().filter((holding) => isSought(holding) && holding.held >= runs);

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The runs of a program, whose results it keeps alive. */
class Repetition {
  readonly runs: TrialCall[][] = [];
  /** What the last half of the runs still added to. */
  growing: Holding[] = [];
  private readonly mostBytes = process.memoryUsage.rss() + MOST_GROWTH_BYTES;

  constructor(
    private readonly probe: MemoryProbe,
    private readonly trial: Trial,
    private readonly deadline: number,
  ) {}

  /** The first two runs. */
  async begin(): Promise<Blame> {
    const { calls, blame } = await runToBlame(this.probe, this.trial);
    this.runs.push(calls, await this.trial.run());
    this.growing = heldBy(this.probe, 1);
    return blame;
  }

  private async add(count: number): Promise<void> {
    const before = heldByKey(this.probe);
    for (let run = 0; run < count; run++) this.runs.push(await this.trial.run());
    this.growing = heldBy(this.probe, 1).filter((one) => one.held > (before.get(keyOf(one)) ?? 0));
  }

  /** Doubles the runs while something grows, within these limits and those of time and memory. */
  async extend(most: { runs: number; cpuMs: number }): Promise<void> {
    const lastCpuMs = cpuMs() + most.cpuMs;
    const isWorthwhile = () => {
      const held = this.growing.reduce((all, one) => all + one.held, 0);
      return (
        held > 0 && (held < MOST_HELD || this.runs.length < 2 * GLANCE_RUNS) && this.runs.length < most.runs
      );
    };
    const hasRoom = () =>
      cpuMs() < lastCpuMs && performance.now() < this.deadline && process.memoryUsage.rss() < this.mostBytes;
    while (isWorthwhile() && hasRoom()) await this.add(this.runs.length);
  }
}

/** A hold may be what the call is for, unless it failed, or has done its async work and kept nothing else. */
function forgottenHolds(holdings: Holding[], first: TrialCall[], blame: Blame, runs: number): Leak[] {
  return holdings.flatMap((holding) => {
    const { resource, held, site, native, isOfAsyncCall } = holding;
    const call = blame(holding);
    if (resource !== 'holds' || held < runs || !call) return [];
    const isOver = isOfAsyncCall || first.every(({ entry, threw }) => threw || entry !== call.entry);
    const others = holdings.filter((other) => other.site !== site);
    return isOver && !keepsRecords(others, native, runs) ? { call, resource, site, count: 1 } : [];
  });
}

/** One leak for each stack, but what is lost only because its owner is counts with the first. */
function leaksOf(lost: Holding[], blame: Blame, runs: number): Leak[] {
  const owners = lost.filter((one) => 2 * one.lostWithOthers < one.lost);
  const shown = owners.length > 0 ? owners : lost.slice(0, 1);
  const eachRun = ({ held }: Holding) => Math.max(1, Math.round(held / runs));
  return shown.flatMap((owner, at) => {
    const { resource, site } = owner;
    const alike = lost.filter(
      (one) => one === owner || (at === 0 && one.resource === resource && !shown.includes(one)),
    );
    const sum = (term: (one: Holding) => number) =>
      Math.round(alike.reduce((all, one) => all + term(one), 0));
    const call = blame(owner);
    const bytes = sum((one) => (one.lostBytes / one.lost) * eachRun(one));
    return call ? { call, resource, site, count: sum(eachRun), bytes } : [];
  });
}

/** The results stay alive meanwhile, so what an open handle owns is reachable, as is what a cache or a list holds. */
export async function searchLost(
  probe: MemoryProbe,
  trial: Trial,
  deadline: number,
  isConfirming: boolean,
): Promise<Leak[]> {
  probe.trackHeap();
  const repetition = new Repetition(probe, trial, deadline);
  const { runs } = repetition;
  const blame = await repetition.begin();
  const [first, second] = [runs[0]!, runs[1]!];
  if (mayHoldAddress(first, second)) return [];
  await repetition.extend({ runs: LEAST_RUNS, cpuMs: Infinity });
  if (repetition.growing.some((holding) => blame(holding) === first.at(-1))) await repetition.extend(FILLING);
  if (repetition.growing.length === 0 || runs.length < GLANCE_RUNS) return [];

  const searched = runs.length;
  const leaks = () => {
    const growing = new Set(repetition.growing.map(keyOf));
    const held = heldBy(probe, Math.min(searched, LEAST_RUNS)).filter((one) => growing.has(keyOf(one)));
    const lost = held.filter((one) => isLost(one, searched));
    return [...leaksOf(lost, blame, searched), ...forgottenHolds(held, first, blame, searched)];
  };
  probe.markLost();
  const seen = leaks();
  if (seen.length === 0) return [];
  if (isConfirming) await repetition.extend(DOUBTING);
  // What is freed after all was not lost.
  await trial.collect();
  await setTimeout(PAUSES_MS[1]);
  const left = leaks();
  // The last call's come first, so that shrinking can drop the other calls and still mean the same leak.
  const isEarlier = ({ call }: Leak) => Number(call.entry !== first.at(-1)?.entry);
  return seen
    .filter(({ site }) => left.some((one) => one.site === site))
    .sort((one, other) => isEarlier(one) - isEarlier(other));
}
