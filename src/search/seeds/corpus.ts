// Carries what the search has learned from one run to the next.
import { z } from 'zod';
import { corpusKey, openCorpus, type Entries } from '../../corpus/corpus.js';
import { programOf } from '../../generate/slice.js';
import { slotSchema } from '../../program/schema.js';
import type { Arena } from '../surface-state.js';
import type { Subject } from '../entry-state.js';

const learnedSchema = z.object({ traced: z.array(slotSchema) });

function entriesOf(arenas: Arena[]): Entries<z.infer<typeof learnedSchema>> {
  const entries: ReturnType<typeof entriesOf> = new Map();
  for (const arena of arenas) {
    for (const { entry, seeds, signature, isFuzzed, slices } of arena.subjects.values()) {
      if (!isFuzzed || slices === 0) continue;
      const programs = [...seeds.accepted, ...seeds.all.filter(({ accepted }) => !accepted).reverse()].map(
        programOf,
      );
      entries.set(corpusKey(arena.surface, entry.name), { programs, learned: { traced: signature.kept } });
    }
  }
  return entries;
}

/** Queues the stored programs, which count only once they have run again. Gives the function that saves a last time. */
export function useCorpus(
  dir: string,
  targetName: string,
  arenas: Arena[],
  warn: (message: string) => void,
): () => void {
  const corpus = openCorpus(dir, targetName, learnedSchema);
  const stored = corpus.load();
  corpus.warnings.forEach(warn);
  for (const arena of arenas) {
    const restore = (subject: Subject) => {
      const { programs = [], learned } = stored.get(corpusKey(arena.surface, subject.entry.name)) ?? {};
      subject.queued.push(...programs);
      subject.signature.restore(learned?.traced ?? []);
    };
    arena.subjects.forEach(restore);
    arena.onDiscovery.push(restore);
  }
  return corpus.keepSaving(() => entriesOf(arenas));
}
