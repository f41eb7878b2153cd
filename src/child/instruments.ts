// The detectors that live in the child.
import type { Technique } from '../config/options.js';
import { COVERAGE_FD } from '../protocol/journal-layout.js';
import type { Probe } from '../probe/probe.js';
import type { Side, Watch } from '../program/program.js';
import type { BytesValue } from '../program/value.js';
import { startCoverage, type ChildCoverage, type CoverageProbe } from './coverage.js';
import { watchDevice } from '../checks/cuda/child.js';
import { checkLeak } from '../checks/leaks/find-leak.js';
import type { MemoryProbe } from '../checks/memory/probe.js';
import { createMemoryWatcher } from '../checks/guarded-heap/child.js';
import { checkUninitialised } from '../checks/uninitialised/compare-fills.js';
import type { Child } from './start.js';
import type { Trial, Watcher } from '../protocol/watcher.js';

export interface Instruments {
  watchers: Watcher[];
  /** Makes the bytes against a guard page. `position` is that of the argument that they are part of, or -1. */
  guard?: (value: BytesValue, side: Side, position: number) => unknown;
  /** False for a buffer that is not guarded. */
  detach?: (buffer: ArrayBuffer) => boolean;
  checks: Partial<Record<NonNullable<Watch['check']>, (trial: Trial) => Promise<void>>>;
  /** The kind of handle that a number stands for. */
  handleKind?: (value: unknown) => string | undefined;
  coverage?: ChildCoverage;
  /** Its one element counts the blocks that this process was the first to reach. */
  freshBlocks: Uint32Array;
}

/** A target that has been loaded under its instruments. */
export interface Prepared {
  modules: unknown[];
  instruments: Instruments;
}

export const noInstruments = (): Instruments => ({
  watchers: [],
  checks: {},
  freshBlocks: new Uint32Array(1),
});

/** Must come before the target loads. */
export function createInstruments(child: Child): Instruments {
  const { probe, launch } = child;
  const instruments = noInstruments();
  if (!probe) return instruments;
  if (launch.coverageSlot !== undefined)
    instruments.coverage = startCoverage(probe as Probe & CoverageProbe, COVERAGE_FD, launch.coverageSlot);
  instruments.freshBlocks = instruments.coverage?.fresh ?? instruments.freshBlocks;
  const usesDevice = launch.cuda !== undefined && !launch.techniques.includes('guarded-heap');
  watchMemory(instruments, probe as Probe & MemoryProbe, launch.techniques, usesDevice);
  if (launch.cuda) watchDevice(instruments, child, launch.cuda);
  return instruments;
}

function watchMemory(
  instruments: Instruments,
  probe: MemoryProbe,
  techniques: Technique[],
  usesDevice: boolean,
): void {
  const guardsArguments = techniques.includes('guarded-arguments');
  const heap =
    !usesDevice &&
    techniques.some((technique) => ['guarded-heap', 'uninitialised', 'leaks'].includes(technique));
  if (!guardsArguments && !heap) return;
  const memory = createMemoryWatcher(probe, {
    arguments: guardsArguments,
    heap,
    heapGuards: techniques.includes('guarded-heap'),
  });
  instruments.watchers.push(memory);
  instruments.guard = (value, side, position) => memory.bytes(value, side, position);
  instruments.detach = (buffer) => memory.detach(buffer);
  if (heap && techniques.includes('leaks')) instruments.checks.leak = (trial) => checkLeak(probe, trial);
  if (techniques.includes('uninitialised'))
    instruments.checks.uninitialised = (trial) => checkUninitialised(probe, trial);
}
