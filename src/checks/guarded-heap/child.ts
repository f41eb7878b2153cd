import type { Program, Side } from '../../program/program.js';
import type { BytesValue } from '../../program/value.js';
import type { Watcher } from '../../protocol/watcher.js';
import { GuardedBytes, type Supply } from '../guarded-arguments/guarded-bytes.js';
import type { MemoryProbe } from '../memory/probe.js';
import type { Bytes } from '../guarded-arguments/views.js';

export interface MemoryWatcher extends Watcher {
  /** Builds a value that has no `backing`. `argument` is its position in the call, or -1. */
  bytes(value: BytesValue, side: Side, argument: number): Bytes;
  /** Detaches a guarded buffer, which cannot be transferred. False, with nothing done, for any other. */
  detach(buffer: ArrayBuffer): boolean;
  /** How many heap blocks have been guarded so far, which is what guarding has cost. */
  guardedBlocks(): number;
}

export interface MemoryOptions {
  arguments: boolean;
  /** Hooks the allocator. The checks for uninitialised results and for leaked memory need that too. */
  heap: boolean;
  /** False where the allocator is hooked for those checks alone. */
  heapGuards?: boolean;
}

function supplyFor({ steps, ending, watch }: Program): Supply {
  // Node detaches external buffers as it shuts down, while the addon's finalizers may still use them.
  if (ending) return 'plain';
  // The repetitions of a check would use up the slots, and its search would read them.
  if (watch?.check) return 'plain';
  // Only a program that names a value or collects garbage can end a buffer's life.
  for (const { op } of steps) if (op !== 'call' && op !== 'factory') return 'fresh';
  return 'kept';
}

/** Guards arguments and the heap as each program's `watch` asks. Must be made before the target loads. */
export function createMemoryWatcher(probe: MemoryProbe, options: MemoryOptions): MemoryWatcher {
  const buffers = new GuardedBytes(probe, options.arguments ? probe.argumentLabels() : undefined);
  const mayGuardHeap = options.heap && probe.hookHeap() && options.heapGuards !== false;
  let guardsHeap = false;
  let blocks = 0;

  function restHeap(): void {
    if (!guardsHeap) return;
    guardsHeap = false;
    blocks += probe.checkHeap();
    probe.restHeap();
  }

  return {
    bytes: (value, side, argument) => buffers.make(value, side, argument),
    detach: (buffer) => buffers.detach(buffer),
    guardedBlocks: () => blocks,
    beforeProgram(program) {
      const { watch } = program;
      const exact = watch?.exact ?? -1;
      restHeap();
      buffers.begin(supplyFor(program), exact);
      guardsHeap = mayGuardHeap && watch?.heap !== undefined && !watch.check;
      if (guardsHeap) probe.guardHeap(watch?.heap === 'before', exact);
    },
    afterCall() {
      buffers.check();
      if (guardsHeap) probe.checkHeap();
    },
    afterProgram() {
      buffers.check();
      restHeap();
    },
  };
}
