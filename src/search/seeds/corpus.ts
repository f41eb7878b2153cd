// Carries what the search has learned from one run to the next.
import { z } from 'zod';
import type { Executor } from '../../executor/executor.js';
import { armFor } from '../corpus/arming.js';
import { corpusKey, openCorpus, type Entries } from '../corpus/corpus.js';
import type { CorpusTarget } from '../corpus/target-folder.js';
import type { Coverage } from '../../target/coverage/coverage.js';
import { programOf } from '../../mutate/slice.js';
import type { Program } from '../../program/program.js';
import { slotSchema } from '../../program/schema.js';
import type { Secrets } from '../../executor/sandbox/secrets.js';
import { omit } from '../../support/omit.js';
import type { EntryState } from '../entry-state.js';
import type { SurfaceState } from '../surface-state.js';
import type { TargetState } from '../target-state.js';
import { PendingPrograms } from './pending-programs.js';

const learnedSchema = z.object({ traced: z.array(slotSchema) });

interface CorpusSettings {
  folder: string;
  target: CorpusTarget;
  warn: (message: string) => void;
  secrets: Secrets | undefined;
  /** For a run that makes no variations of the programs, and so would run none under guards. */
  watch?: Program['watch'];
  /** Set if this run can tell which stored programs own nothing any more. */
  coverage?: Coverage;
}

/** Of the entries that this run fuzzes, whether they have been found yet or not. */
function ownersOn(surface: SurfaceState, stored: Entries<unknown>): Program[] {
  const prefix = corpusKey(surface.name, '');
  return [...stored].flatMap(([key, { programs, owners = 0 }]) =>
    key.startsWith(prefix) && surface.roleOf(key.slice(prefix.length)) === 'fuzz'
      ? programs.slice(0, owners)
      : [],
  );
}

/** The stored programs, which count only once they have run again. It saves as the run goes, and when it is closed. */
export class CorpusSource extends PendingPrograms {
  /** Those of earlier runs. */
  private readonly owners = new Map<EntryState, Program[]>();
  private readonly toArm = new Map<SurfaceState, Program[]>();
  private saveLastTime: (() => void) | undefined;

  constructor(private readonly settings: CorpusSettings) {
    super();
  }

  load({ surfaces }: TargetState): void {
    const { folder, target, warn, secrets, watch } = this.settings;
    const corpus = openCorpus(folder, target, learnedSchema, { secrets });
    const stored = corpus.load();
    corpus.warnings.forEach(warn);
    for (const surface of surfaces) {
      this.toArm.set(surface, ownersOn(surface, stored));
      const restore = (state: EntryState, name: string) => {
        const kept = stored.get(corpusKey(surface.name, name));
        if (!kept) return;
        const { programs, owners = 0, learned } = kept;
        const all = programs.map((program) =>
          surface.twins.inProgram(watch ? { ...program, watch } : program),
        );
        const owning = all.slice(0, owners);
        this.owners.set(state, [...(this.owners.get(state) ?? []), ...owning]);
        state.stored.add(owning, this.isLazy);
        // A twin may be found after a replay has asked for its entry's programs.
        if (name === state.entry.name) this.add(state, all);
        else state.queued.push(...all);
        if (learned) state.signature.restore(learned.traced);
      };
      surface.entries.forEach(restore);
      surface.onDiscovery.push(restore);
      surface.onTwin.push(restore);
    }
    this.saveLastTime = corpus.keepSaving(() => this.entriesOf(surfaces));
  }

  private get isLazy(): boolean {
    return !!this.settings.coverage?.binaries.some((binary) => binary.isLazy);
  }

  /** Before any of its programs is proposed. */
  async arm(executor: Executor, limits: Parameters<typeof armFor>[3]): Promise<void> {
    if (this.isLazy) await armFor(this.toArm, this.settings.coverage!, executor, limits);
    this.toArm.clear();
  }

  override propose(state: EntryState): Program[] {
    const { undecided, unreplayed } = state.stored;
    if (undecided.length > unreplayed.size) this.settings.coverage?.catchUp();
    return super.propose(state);
  }

  close(): void {
    this.saveLastTime?.();
  }

  /** The stored owners that this run has not shown to be needless. */
  private untried(state: EntryState): Program[] {
    const owners = this.settings.coverage ? state.stored.undecided : (this.owners.get(state) ?? []);
    return owners.map((program) => omit(program, 'watch'));
  }

  private entriesOf(surfaces: SurfaceState[]): Entries<z.infer<typeof learnedSchema>> {
    const entries: Entries<z.infer<typeof learnedSchema>> = new Map();
    for (const surface of surfaces) {
      for (const state of surface.entries.values()) {
        const { entry, seeds, signature, isFuzzed, slices } = state;
        if (!isFuzzed || slices === 0) continue;
        const owners = [...state.owners.map(({ program }) => program), ...this.untried(state)];
        entries.set(corpusKey(surface.name, entry.name), {
          programs: [...owners, ...seeds.showingBehaviours.map(programOf)],
          owners: owners.length,
          learned: { traced: signature.kept },
        });
      }
    }
    return entries;
  }
}
