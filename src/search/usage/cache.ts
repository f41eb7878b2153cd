// Keeps the programs of each batch in the corpus, so that a later run need not spend its time on the same scripts.
import { z } from 'zod';
import { corpusKey, openCorpus } from '../corpus/corpus.js';
import { LIMITS, type Entries } from '../corpus/snapshot.js';
import type { CorpusTarget } from '../corpus/target-folder.js';
import type { Program, Surface } from '../../program/program.js';
import type { Secrets } from '../../executor/sandbox/secrets.js';
import { canonicalJson } from '../../support/canonical-json.js';
import { shortHash } from '../../support/short-hash.js';
import type { Batch } from './batches.js';

export type ProgramsBySurface = [Surface, Program[]][];

export interface UsageCache {
  get(batch: Batch): ProgramsBySurface | undefined;
  set(batch: Batch, programs: ProgramsBySurface): void;
  save(): void;
}

/** `variant` holds all that changes a recording besides the scripts themselves. */
export function openUsageCache(
  folder: string,
  target: CorpusTarget,
  surfaces: Surface[],
  variant: string,
  secrets: Secrets,
): UsageCache {
  // What is learned of a batch is how many programs it gave, which shows whether they all had room.
  const corpus = openCorpus(folder, { ...target, name: `${target.name} usage` }, z.int(), {
    limits: { ...LIMITS, programsForAnEntry: Infinity },
    secrets,
  });
  const stored = corpus.load();
  const used: Entries<number> = new Map();
  const keyOf = ({ sources }: Batch, surface: Surface) =>
    corpusKey(surface, shortHash(variant, ...sources.map(({ text }) => text)));
  const fits = (program: Program) => JSON.stringify(program).length < LIMITS.itemBytes / 2;

  function set(batch: Batch, all: ProgramsBySurface): void {
    for (const [surface, given] of all) {
      const programs = [...new Map(given.map((program) => [canonicalJson(program), program])).values()];
      if (programs.every(fits)) used.set(keyOf(batch, surface), { programs, learned: programs.length });
    }
  }

  return {
    get(batch) {
      const entries = surfaces.map((surface) => stored.get(keyOf(batch, surface)));
      if (!entries.every((entry) => entry && entry.programs.length === entry.learned)) return undefined;
      const programs: ProgramsBySurface = surfaces.map((surface, at) => [surface, entries[at]!.programs]);
      set(batch, programs);
      return programs;
    },
    set,
    save: () => corpus.save(used),
  };
}
