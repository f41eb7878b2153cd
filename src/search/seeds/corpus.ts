// Carries what the search has learned from one run to the next.
import { z } from 'zod';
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
import { MOST_OF_BACKLOG } from './strategy.js';

const learnedSchema = z.object({ traced: z.array(slotSchema) });

interface CorpusSettings {
  folder: string;
  target: CorpusTarget;
  warn: (message: string) => void;
  secrets: Secrets | undefined;
  /** For a run that makes no variations of the programs, and so would run none under guards. */
  watch?: Program['watch'];
  /** Set if this run can tell which stored programs own nothing any more. */
  coverage?: Pick<Coverage, 'binaries' | 'catchUp'>;
}

/** In a large binary the first run only arms the blocks of the functions that it reaches. */
function eachTwice(programs: Program[]): Program[] {
  const doubled: Program[] = [];
  for (let at = 0; at < programs.length; at += MOST_OF_BACKLOG) {
    const some = programs.slice(at, at + MOST_OF_BACKLOG);
    doubled.push(...some, ...some);
  }
  return doubled;
}

/** The stored programs, which count only once they have run again. It saves as the run goes, and when it is closed. */
export class CorpusSource extends PendingPrograms {
  /** Those of earlier runs. */
  private readonly owners = new Map<EntryState, Set<Program>>();
  private saveLastTime: (() => void) | undefined;

  constructor(private readonly settings: CorpusSettings) {
    super();
  }

  load({ surfaces }: TargetState): void {
    const { folder, target, warn, secrets, watch, coverage } = this.settings;
    const corpus = openCorpus(folder, target, learnedSchema, { secrets });
    const stored = corpus.load();
    const isLazy = coverage?.binaries.some((binary) => binary.isLazy);
    corpus.warnings.forEach(warn);
    for (const surface of surfaces) {
      const restore = (state: EntryState, name: string) => {
        const kept = stored.get(corpusKey(surface.name, name));
        if (!kept) return;
        const { programs, owners = 0, learned } = kept;
        const all = programs.map((program) =>
          surface.twins.inProgram(watch ? { ...program, watch } : program),
        );
        const owning = all.slice(0, owners);
        this.owners.set(state, new Set([...(this.owners.get(state) ?? []), ...owning]));
        const toRun = isLazy ? [...eachTwice(owning), ...all.slice(owners)] : all;
        // A twin may be found after a replay has asked for its entry's programs.
        if (name === state.entry.name) this.add(state, toRun);
        else state.queued.push(...toRun);
        if (learned) state.signature.restore(learned.traced);
      };
      surface.entries.forEach(restore);
      surface.onDiscovery.push(restore);
      surface.onTwin.push(restore);
    }
    this.saveLastTime = corpus.keepSaving(() => this.entriesOf(surfaces));
  }

  override propose(state: EntryState): Program[] {
    if (state.queued.some((program) => this.owners.get(state)?.has(program)))
      this.settings.coverage?.catchUp();
    return super.propose(state);
  }

  close(): void {
    this.saveLastTime?.();
  }

  /** The stored owners that this run has not shown to be needless. */
  private untried(state: EntryState, surface: SurfaceState): Program[] {
    const waiting = new Set([...(this.pending.get(state) ?? []), ...state.queued]);
    return [...(this.owners.get(state) ?? [])]
      .filter((program) => !this.settings.coverage || waiting.has(program) || !surface.mayRun(program))
      .map((program) => omit(program, 'watch'));
  }

  private entriesOf(surfaces: SurfaceState[]): Entries<z.infer<typeof learnedSchema>> {
    const entries: Entries<z.infer<typeof learnedSchema>> = new Map();
    for (const surface of surfaces) {
      for (const state of surface.entries.values()) {
        const { entry, seeds, signature, isFuzzed, slices } = state;
        if (!isFuzzed || slices === 0) continue;
        const owners = [...state.owners.map(({ program }) => program), ...this.untried(state, surface)];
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
