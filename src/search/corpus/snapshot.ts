// A corpus as it is stored. Users cache it, so every later release must read what this one writes.
import { z } from 'zod';
import type { Program } from '../../program/program.js';
import { programSchema } from '../../program/schema.js';
import { canonicalJson } from '../../support/canonical-json.js';
import { readStoredFile } from '../../support/stored-file.js';

const VERSION = 1;

export interface CorpusEntry<Learned = unknown> {
  /** The most useful first. */
  programs: Program[];
  /** So many of the first may be the only ones to reach some code. The limit for an entry makes room for them. */
  owners?: number;
  learned?: Learned;
}

/** By `corpusKey`, the most recently saved first. */
export type Entries<Learned = unknown> = Map<string, CorpusEntry<Learned>>;

export interface Limits {
  bytes: number;
  programsForAnEntry: number;
  /** For one program, and for what is learned of one entry. */
  itemBytes: number;
}

export const LIMITS: Limits = { bytes: 32 * 2 ** 20, programsForAnEntry: 128, itemBytes: 64 * 2 ** 10 };

const schema = z.object({
  formatVersion: z.literal(VERSION),
  entries: z.array(
    z.object({
      key: z.string(),
      learned: z.unknown().optional(),
      owners: z.int().nonnegative().optional(),
      programs: z.array(programSchema),
    }),
  ),
});

export function readSnapshot(file: string): Entries {
  const fix = 'It is left out; delete it to be rid of this message.';
  const { entries } = readStoredFile(file, { name: 'corpus', version: VERSION, schema, fix });
  return new Map(entries.map(({ key, ...entry }) => [key, entry]));
}

export function printSnapshot(entries: Entries): string {
  const list = [...entries].map(([key, entry]) => ({ key, ...entry }));
  return `${JSON.stringify({ formatVersion: VERSION, entries: list })}\n`;
}

/** The first of each list, then the second of each, and so on. */
function inTurns<Item>(lists: Item[][]): Item[] {
  return lists
    .flatMap((list) => list.map((item, rank) => ({ item, rank })))
    .sort((one, other) => one.rank - other.rank)
    .map(({ item }) => item);
}

/** How the versions of an entry become one, of which the last programs may not fit. */
type Joining = (versions: CorpusEntry[]) => CorpusEntry;

/** Of runs that knew nothing of each other. */
const sideBySide: Joining = (versions) => {
  const owners = inTurns(versions.map(({ programs, owners = 0 }) => programs.slice(0, owners)));
  return {
    programs: [...owners, ...inTurns(versions.map(({ programs }) => programs))],
    owners: distinct(owners).length,
  };
};

/** The first has run the programs of the others, and knows which of them still own something. */
export const superseding: Joining = (versions) => ({
  programs: versions.flatMap(({ programs }) => programs),
  owners: distinct(versions[0]!.programs.slice(0, versions[0]!.owners ?? 0)).length,
});

const distinct = (programs: Program[]) => [
  ...new Map(programs.map((program) => [canonicalJson(program), program])).values(),
];

/** Joins snapshots, the newest first. */
export function join(snapshots: Entries[], limits: Limits, joining = sideBySide): Entries {
  let room = limits.bytes - printSnapshot(new Map()).length;
  const sizeOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value)) + 1;
  const takes = (bytes: number) => {
    if (bytes > limits.itemBytes || bytes > room) return false;
    room -= bytes;
    return true;
  };

  const joined: Entries = new Map();
  const offers: { entry: CorpusEntry; program: Program }[][] = [];
  for (const key of new Set(snapshots.flatMap((snapshot) => [...snapshot.keys()]))) {
    const versions = snapshots.flatMap((snapshot) => snapshot.get(key) ?? []);
    const learned = versions.find((version) => version.learned !== undefined)?.learned;
    const { programs, owners } = joining(versions);
    const bare = { ...(owners && { owners }), programs: [] };
    const choices: CorpusEntry[] = [{ learned, ...bare }, bare];
    const entry = choices.find((choice) => takes(sizeOf({ key, ...choice })));
    if (!entry) continue;
    joined.set(key, entry);
    offers.push(distinct(programs).map((program) => ({ entry, program })));
  }
  // In turns, so that each entry keeps its best programs before any keeps its worst.
  for (const { entry, program } of inTurns(offers)) {
    if (entry.programs.length < limits.programsForAnEntry + (entry.owners ?? 0) && takes(sizeOf(program)))
      entry.programs.push(program);
  }
  return joined;
}
