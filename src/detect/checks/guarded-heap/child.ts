import { WORD } from '../../../protocol/journal-layout.js';
import type { StartWatcher } from '../../../protocol/watcher.js';
import { memoryProbeOf } from '../memory/probe.js';

/** `kCanary` of the probe, as a number of each width. */
const CANARIES = new Set<unknown>(
  [Uint8Array, Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array, Float32Array, Float64Array].map(
    (View) => new View(new Uint8Array(8).fill(0xc7).buffer)[0],
  ),
);

export const start: StartWatcher = (child) => {
  const probe = memoryProbeOf(child);
  if (!probe.hookHeap()) return {};
  let isGuarding = false;
  /** The entries that have given such a sign in this job. One of a loop must not silence the others. */
  const suspected = new Set<number>();

  function rest(): void {
    if (!isGuarding) return;
    isGuarding = false;
    probe.checkHeap();
    probe.restHeap();
  }

  return {
    beforeJob: () => suspected.clear(),
    beforeProgram({ watch }) {
      rest();
      isGuarding = watch?.heap !== undefined && !watch.check;
      if (isGuarding) probe.guardHeap(watch?.heap === 'before', watch?.exact ?? -1);
    },
    afterCall(_threw, result) {
      if (!isGuarding) return;
      probe.checkHeap();
      if (typeof result !== 'number' || !CANARIES.has(result)) return;
      const { words } = child.journal;
      if (suspected.has(words[WORD.entry]!)) return;
      suspected.add(words[WORD.entry]!);
      child.journal.send({ type: 'suspect', index: words[WORD.index]! });
    },
    afterProgram: rest,
  };
};
