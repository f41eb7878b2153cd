// Carries what the search has learned from one run to the next.
import { z } from 'zod';
import { corpusKey, openCorpus, type Entries } from '../../corpus/corpus.js';
import type { CorpusTarget } from '../../corpus/target-folder.js';
import { programOf } from '../../generate/slice.js';
import type { Program } from '../../program/program.js';
import { slotSchema } from '../../program/schema.js';
import type { Secrets } from '../../sandbox/secrets.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { TargetState } from '../target-state.js';
import { PendingPrograms } from './pending-programs.js';

const learnedSchema = z.object({ traced: z.array(slotSchema) });

function entriesOf(surfaces: SurfaceState[]): Entries<z.infer<typeof learnedSchema>> {
  const entries: ReturnType<typeof entriesOf> = new Map();
  for (const surface of surfaces) {
    for (const { entry, seeds, signature, isFuzzed, slices } of surface.entries.values()) {
      if (!isFuzzed || slices === 0) continue;
      const programs = [...seeds.accepted, ...seeds.all.filter(({ accepted }) => !accepted).reverse()].map(
        programOf,
      );
      entries.set(corpusKey(surface.name, entry.name), { programs, learned: { traced: signature.kept } });
    }
  }
  return entries;
}

/** The stored programs, which count only once they have run again. It saves as the run goes, and when it is closed. */
export class CorpusSource extends PendingPrograms {
  private saveLastTime: (() => void) | undefined;

  constructor(
    private readonly folder: string,
    private readonly target: CorpusTarget,
    private readonly warn: (message: string) => void,
    /** For a run that makes no variations of the programs, and so would run none under guards. */
    private readonly watch?: Program['watch'],
    private readonly secrets?: Secrets,
  ) {
    super();
  }

  load({ surfaces }: TargetState): void {
    const corpus = openCorpus(this.folder, this.target, learnedSchema, { secrets: this.secrets });
    const stored = corpus.load();
    corpus.warnings.forEach(this.warn);
    for (const surface of surfaces) {
      const restore = (state: EntryState) => {
        const { programs = [], learned } = stored.get(corpusKey(surface.name, state.entry.name)) ?? {};
        this.add(
          state,
          this.watch ? programs.map((program) => ({ ...program, watch: this.watch })) : programs,
        );
        state.signature.restore(learned?.traced ?? []);
      };
      surface.entries.forEach(restore);
      surface.onDiscovery.push(restore);
    }
    this.saveLastTime = corpus.keepSaving(() => entriesOf(surfaces));
  }

  close(): void {
    this.saveLastTime?.();
  }
}
