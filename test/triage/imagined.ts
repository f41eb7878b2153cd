// An addon that is only a rule for how a program fails, so that triage is tested without a process.
import { CHECKS } from '../../src/detect/checks/registry.js';
import type { CrashContext } from '../../src/detect/crash/crash-context.js';
import { outcomeOf } from '../../src/detect/crash/outcome-of.js';
import { programsOf } from '../../src/mutate/programs.js';
import { callsOf, type Program } from '../../src/program/program.js';
import type { Crash } from '../../src/protocol/crash.js';
import type { CrashRecord, ExitInfo, Phase } from '../../src/protocol/exit-info.js';
import type { CrashOutcome, Outcome, Run } from '../../src/protocol/outcome.js';
import type { Reproducer, RunMode } from '../../src/protocol/reproducer.js';
import type { Effort, TriageView } from '../../src/triage/view.js';
import { call } from '../mutate/slices.js';

export const BINARY = '/addon/addon.node';

export const CONTEXT: CrashContext = {
  isTarget: (module) => module === BINARY,
  checks: CHECKS,
};

/** How the addon fails. By default it is a null read in the program's last call. */
export interface Failing {
  /** The offset of the instruction, in a function that starts at the multiple of 0x100 below it. */
  at: number;
  entry?: string;
  signal?: string;
  address?: bigint;
  phase?: Phase;
  limit?: ExitInfo['limit'];
  facts?: Record<string, string>;
  trace?: string;
  output?: string;
  /** The stack holds no frame of the addon. */
  isInNode?: boolean;
  /** The module that the addon had called when it failed. */
  inside?: string;
}

/** `earlier` are the programs that the same child has run. */
export type Rule = (
  program: Program,
  run: { how: RunMode; timeoutMs: number; earlier: Program[]; standsIn: boolean },
) => Failing | { prints: string } | undefined | false;

/** Each of the program's calls is counted as made and accepted. */
const runOf = (index: number, program?: Program, output = ''): Run => ({
  index,
  samples: [],
  counts: [...new Set(program && entriesIn(program))].map((name) => {
    const calls = entriesIn(program!).filter((entry) => entry === name).length;
    return { name, calls, accepted: calls };
  }),
  messages: [],
  ending: { output },
  milliseconds: 1,
});

/** Made as a real one is, from a crash record. */
export function crashOutcome(program: Program, failing: Failing, index = 0): CrashOutcome {
  const { at, address = 0n, phase = 'call', limit, trace, output = '', isInNode } = failing;
  const { signal = limit ? 'SIGKILL' : 'SIGSEGV', entry = callsOf(program).at(-1)?.entry } = failing;
  const record: CrashRecord = {
    ...{ signal, code: 1, address, stackPointer: 1n << 46n, mainThread: true },
    frames: [
      ...(failing.inside ? [{ module: failing.inside, offset: 1, start: 0 }] : []),
      { module: isInNode ? process.execPath : BINARY, offset: at, start: at & ~0xff },
    ],
    facts: failing.facts ?? (entry && phase === 'call' && !isInNode ? { native: entry } : {}),
  };
  const exit = { signal, limit, record: limit ? undefined : record, output, phase };
  return outcomeOf(
    { ...runOf(index, program, output), exit, entry, trace, samples: limit ? [record] : [] },
    CONTEXT,
  ) as CrashOutcome;
}

export type Imagined = Reproducer & { runs: { how: RunMode; programs: Program[] }[] };

export function imagined(
  rule: Rule,
  timeoutMs = 2000,
  runs: Imagined['runs'] = [],
  standsIn = false,
): Imagined {
  async function run(programs: Program[], how: RunMode, from = 0): Promise<Outcome> {
    runs.push({ how, programs });
    for (const [at, program] of programs.entries()) {
      const failing = rule(program, { how, timeoutMs, earlier: programs.slice(0, at), standsIn });
      if (failing && 'prints' in failing)
        return { type: 'ok', run: runOf(from + at, program, failing.prints) };
      if (failing) return crashOutcome(program, failing, from + at);
    }
    return { type: 'ok', run: runOf(from + programs.length - 1, programs.at(-1)) };
  }
  return {
    runs,
    timeoutMs,
    run,
    rerun({ from, count, ...slice }) {
      const programAt = programsOf({ ...slice, from, count });
      return run(
        Array.from({ length: count - from }, (_, at) => programAt(from + at).program),
        'fork',
        from,
      );
    },
    withTimeout: (milliseconds) => imagined(rule, milliseconds, runs, standsIn),
    withStandIns: () => imagined(rule, timeoutMs, runs, true),
  };
}

/** Of a run that has no finding yet. It is frozen, so that triage cannot write to it. */
export const viewWith = (more: Partial<TriageView> = {}): TriageView =>
  Object.freeze({
    isTarget: CONTEXT.isTarget,
    hasProbe: true,
    sandboxed: true,
    usesNodeApi: true,
    isFuzzed: () => true,
    isNative: () => true,
    isUnsafe: () => false,
    mayRun: () => true,
    foreignCallsIn: () => [],
    isKnownCause: () => false,
    findingOf: () => undefined,
    ...more,
  });

export const always = () => true;
export const EFFORT: Effort = { runs: 3, isHurried: false, waitsForSlow: true, mayContinue: always };

export function crashIn(program: Program, failing: Failing, more: Partial<Crash> = {}): Crash {
  return { program, outcome: crashOutcome(program, failing), surface: 'native', ...more };
}

export const entriesIn = (program: Program) => callsOf(program).map(({ entry }) => entry);
export const calls = (program: Program, entry: string) => entriesIn(program).includes(entry);
export const programCalling = (...entries: string[]): Program => ({
  steps: entries.map((entry, id) => call(id, entry)),
});
