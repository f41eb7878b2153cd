import type { Probe } from '../../../protocol/probe.js';
import type { WatchedChild } from '../../../protocol/watcher.js';

export const NO_SITE = -1;

/** What one allocating stack of the target has acquired since `trackHeap`, and not released. */
export interface Holding {
  /** Holds come from `napi_reference_ref`, and count only where the stack has added several to one reference. */
  resource: 'memory' | 'references' | 'work' | 'holds' | 'descriptors' | 'threads';
  site: number;
  held: number;
  heldBytes: number;
  /** How many of them `markLost` found no pointer to. */
  lost: number;
  lostBytes: number;
  /** How many of those a lost block of another stack points to. */
  lostWithOthers: number;
  /** The C library asked for them, as it does for a `FILE`. */
  isFromLibc: boolean;
  /** The export has also made async work. */
  isOfAsyncCall: boolean;
  /** The export that was running. */
  native?: string;
}

/** The probe's functions for the memory detectors. */
export interface MemoryProbe {
  /** Six words for each slot: `Label` in native/memory/guard_arguments.cc. Undefined without the address space. */
  argumentLabels(): Int32Array | undefined;
  /** The `prefix` bytes before `viewOffset` become canaries. Undefined when no slot is free. */
  guardedBuffer(
    bytes: number,
    alignment: number,
    before: boolean,
    viewOffset: number,
    prefix: number,
  ): ArrayBuffer | undefined;
  lastGuardedSlot(): number;
  /** Gives a verdict if a canary is damaged. */
  checkArgument(slot: number): void;
  /** With `seal`, the memory is inaccessible at once. False for a buffer that is not guarded. */
  detachGuarded(buffer: ArrayBuffer, seal: boolean): boolean;

  /** Must come before the target loads. False where the allocator is not glibc's. */
  hookHeap(): boolean;
  /** Blocks of `exact` bytes end at their guard page, aligned or not. */
  guardHeap(before: boolean, exact: number): void;
  /** Gives a verdict if a canary is damaged, or else the number of blocks since `guardHeap`. */
  checkHeap(): number;
  /** Ends guarding, filling and tracking. */
  restHeap(): void;

  /**
   * Fills the target's new blocks with `pattern`, and the bytes just past them with `slackPattern`.
   * Given a `site`, all other blocks get zeros. False if it cannot.
   */
  fillHeap(pattern: number, slackPattern: number, site: number): boolean;
  /** The first few sizes of the blocks that got the patterns since `fillHeap`. */
  filledSizes(): number[];
  /** The number of allocating stacks seen since `restHeap`. */
  heapSites(): number;

  trackHeap(): void;
  markLost(): void;
  holdings(): Holding[];

  /** `verdict`, with the site's stack as `allocated`. */
  siteVerdict(detector: string, facts: Record<string, string | number>, site: number): never;
}

export const memoryProbeOf = ({ probe }: WatchedChild): MemoryProbe => probe as Probe & MemoryProbe;
