// Carries what the search has learned from one run to the next.
import { z } from 'zod';
import { corpusKey, openCorpus, type Entries } from '../../corpus/corpus.js';
import { programOf } from '../../generate/slice.js';
import { slotSchema } from '../../program/schema.js';
import type { SurfaceState } from '../surface-state.js';
import type { EntryState } from '../entry-state.js';

const learnedSchema = z.object({ traced: z.array(slotSchema) });

function entriesOf(surfaces: SurfaceState[]): Entries<z.infer<typeof learnedSchema>> {
  const entries: ReturnType<typeof entriesOf> = new Map();
  for (const surface of surfaces) {
    for (const { entry, seeds, signature, isFuzzed, slices } of surface.entries.values()) {
      if (!isFuzzed || slices === 0) continue;
      const programs = [...seeds.accepted, ...seeds.all.filter(({ accepted }) => !accepted).reverse()].map(
        programOf,
      );
      entries.set(corpusKey(surface.surface, entry.name), { programs, learned: { traced: signature.kept } });
    }
  }
  return entries;
}

/** Queues the stored programs, which count only once they have run again. Gives the function that saves a last time. */
export function useCorpus(
  dir: string,
  targetName: string,
  surfaces: SurfaceState[],
  warn: (message: string) => void,
): () => void {
  const corpus = openCorpus(dir, targetName, learnedSchema);
  const stored = corpus.load();
  corpus.warnings.forEach(warn);
  for (const surface of surfaces) {
    const restore = (state: EntryState) => {
      const { programs = [], learned } = stored.get(corpusKey(surface.surface, state.entry.name)) ?? {};
      state.queued.push(...programs);
      state.signature.restore(learned?.traced ?? []);
    };
    surface.entries.forEach(restore);
    surface.onDiscovery.push(restore);
  }
  return corpus.keepSaving(() => entriesOf(surfaces));
}
