export interface CoverageProbe {
  /** Closes the descriptor. Undefined where this processor has no coverage. */
  startCoverage(descriptor: number, slot: number): Uint32Array | undefined;
  syncCoverage(): void;
  coverLoading(): void;
  stopCoverage(): void;
  hookComparisons(): ArrayBuffer;
  /** The last blocks that this process was the first to reach. */
  lastHits: (count: number) => number[];
  /** Watches these blocks again, and gives how many of them have been reached since they last were. */
  rearm: (blocks: number[]) => number;
}

export interface ChildCoverage extends Pick<CoverageProbe, 'lastHits' | 'rearm'> {
  /** Arms what the supervisor has published, and reports hits from now on. Once a job, when its turn has come. */
  sync(): void;
  /** Before the target loads: arms each binary as soon as it is mapped, so that its initialisation counts. */
  coverLoading(): void;
  /** Gives the addon its own code back, for the rest of this process. */
  stop(): void;
  /** Its one element counts the blocks that this process was the first to reach. */
  fresh: Uint32Array;
  recordComparisons(on: boolean): void;
  /** The distinct pairs of unequal operands since the last call, in hex. */
  takeComparisons(): [string, string][];
}

// The table of native/coverage/compare.cc: two words, then pairs of operands, each led by its length.
const ON = 0;
const COUNT = 1;
const OPERAND = 64;

const nothing = () => {};
const NO_COVERAGE: ChildCoverage = {
  sync: nothing,
  coverLoading: nothing,
  stop: nothing,
  lastHits: () => [],
  rearm: () => 0,
  fresh: new Uint32Array(1),
  recordComparisons: nothing,
  takeComparisons: () => [],
};

/**
 * Once a process, after `watchCrashes` and before the target loads. A fork server's children inherit it.
 * No two processes that run at once may have the same executor.
 */
export function startCoverage(probe: CoverageProbe, descriptor: number, slot: number): ChildCoverage {
  const fresh = probe.startCoverage(descriptor, slot);
  if (!fresh) return NO_COVERAGE;
  const table = probe.hookComparisons();
  const head = new Uint32Array(table, 0, 2);
  const pairs = Buffer.from(table, head.byteLength);
  const operandAt = (at: number) => pairs.toString('hex', at + 1, at + 1 + ((pairs[at] ?? 0) % OPERAND));

  return {
    fresh,
    lastHits: probe.lastHits,
    rearm: probe.rearm,
    // Bound, so that no child has to compile it.
    sync: probe.syncCoverage.bind(probe),
    coverLoading: () => probe.coverLoading(),
    stop: () => probe.stopCoverage(),
    recordComparisons(on) {
      head[ON] = Number(on);
    },
    takeComparisons() {
      const end = Math.min((head[COUNT] ?? 0) * 2 * OPERAND, pairs.length);
      if (end === 0) return [];
      const distinct = new Map<string, number>();
      for (let at = 0; at < end; at += 2 * OPERAND)
        distinct.set(pairs.toString('latin1', at, at + 2 * OPERAND), at);
      head[COUNT] = 0;
      return Array.from(distinct.values(), (at) => [operandAt(at), operandAt(at + OPERAND)]);
    },
  };
}
