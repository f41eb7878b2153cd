// Each save writes a snapshot under a new name, and then removes those that it took in. No file changes once
// it has its name, so runs need no lock, and a run that is killed leaves at worst one file too many.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { z } from 'zod';
import type { Surface } from '../../program/program.js';
import { Secrets } from '../../executor/sandbox/secrets.js';
import { UsageError } from '../../support/usage-error.js';
import {
  join,
  LIMITS,
  printSnapshot,
  readSnapshot,
  superseding,
  type CorpusEntry,
  type Entries,
  type Limits,
} from './snapshot.js';
import { folderOfTarget, makeUnpublished, markOf, type CorpusTarget } from './target-folder.js';

export type { CorpusEntry, Entries } from './snapshot.js';

export interface Corpus<Learned> {
  /** What earlier runs saved. The addon may have changed since, so none of it is to be trusted. */
  load(): Entries<Learned>;
  /** Names each file that `load` left out as newer or damaged. Such a file is never changed or removed. */
  readonly warnings: string[];
  /** Adds to what is there. When room runs out, older programs give way. */
  save(entries: Entries<Learned>): void;
  /** Saves now and then until the function that it returns is called, which saves a last time. */
  keepSaving(entries: () => Entries<Learned>, everyMs?: number): () => void;
}

/** A time, a random part, and its target's mark, which the first releases did not write. */
const SNAPSHOT = /^\d+-[0-9a-f]+(?:-([0-9a-f]+))?\.json$/;
const TEMPORARY = /^\d+-[0-9a-f-]+\.json\.tmp$/;
/** Of other targets' snapshots, for one that has none. */
const MOST_BORROWED = 4;
/** Its writer may be on another machine, so only age shows that a temporary file is abandoned. */
const ABANDONED_MS = 10 * 60_000;

export const corpusKey = (surface: Surface, entryName: string): string => `${surface} ${entryName}`;

/** What is stored as `learned` and does not fit `learnedSchema` is not loaded; the programs beside it are. */
export function openCorpus<Learned>(
  dir: string,
  target: CorpusTarget,
  learnedSchema: z.ZodType<Learned>,
  { limits = LIMITS, secrets = new Secrets() }: { limits?: Limits; secrets?: Secrets } = {},
): Corpus<Learned> {
  const folder = folderOfTarget(dir, target);
  const mark = markOf(dir, target);
  const isOwn = (name: string) => (SNAPSHOT.exec(name)?.[1] ?? mark) === mark;
  const warnings: string[] = [];
  const seen = new Set<string>();
  /** The files whose content `held` includes. */
  let merged: string[] = [];
  let held: Entries = new Map();
  let written: string | undefined;

  const masked = (entries: Entries): Entries => new Map(secrets.mask([...entries]));
  /** What needs a variable that this run lacks stays stored, for a run that has it. */
  const isUsable = (data: unknown) => secrets.missingFor(data) === undefined;

  function onDisk(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Error && 'syscall' in error)) throw error;
      const message = `Cannot keep the corpus in ${dir} (${error.message}). Choose another folder with --corpus.`;
      throw new UsageError(message, { cause: error });
    }
  }

  function readNewFiles(): void {
    const all = fs
      .readdirSync(folder)
      .filter((name) => SNAPSHOT.test(name))
      .sort()
      .reverse();
    // A target that has none may only have moved, so it starts from those of its name, and leaves them in place.
    const names = all.some(isOwn) ? all.filter(isOwn) : all.slice(0, MOST_BORROWED);
    const snapshots: Entries[] = [];
    let replaced = false;
    for (const name of names.filter((name) => !seen.has(name))) {
      const file = path.join(folder, name);
      seen.add(name);
      try {
        snapshots.push(masked(readSnapshot(file)));
        if (isOwn(name)) merged.push(file);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        if (fs.existsSync(file)) warnings.push(error.message);
        else replaced = true;
      }
    }
    held = join([...snapshots, held], limits);
    // Another run has saved meanwhile, and its new file has what the old one had.
    if (replaced) readNewFiles();
  }

  function write(text: string): string {
    const name = `${Date.now()}-${randomBytes(6).toString('hex')}-${mark}.json`;
    const file = path.join(folder, name);
    makeUnpublished(folder);
    try {
      fs.writeFileSync(`${file}.tmp`, text, { flag: 'wx', flush: true });
      fs.renameSync(`${file}.tmp`, file);
    } finally {
      fs.rmSync(`${file}.tmp`, { force: true });
    }
    seen.add(name);
    return file;
  }

  /** The owners that `load` left out have not run, and so stay owners. */
  function withUnusable([key, entry]: [string, CorpusEntry]): [string, CorpusEntry] {
    const { programs = [], owners = 0 } = held.get(key) ?? {};
    const unusable = programs.slice(0, owners).filter((program) => !isUsable(program));
    const own = entry.owners ?? 0;
    return [
      key,
      { ...entry, programs: entry.programs.toSpliced(own, 0, ...unusable), owners: own + unusable.length },
    ];
  }

  function save(entries: Entries<Learned>): void {
    held = join([new Map([...masked(entries)].map(withUnusable)), held], limits, superseding);
    const text = printSnapshot(held);
    if (text === written && merged.length === 1) return;
    onDisk(() => {
      const stale = merged;
      merged = [write(text)];
      written = text;
      for (const file of stale) fs.rmSync(file, { force: true });
    });
  }

  function load(): Entries<Learned> {
    onDisk(readNewFiles);
    return new Map(
      [...held].map(([key, { programs, owners, learned }]) => [
        key,
        {
          programs: programs.filter(isUsable),
          owners: owners && programs.slice(0, owners).filter(isUsable).length,
          learned: isUsable(learned) ? learnedSchema.safeParse(learned).data : undefined,
        },
      ]),
    );
  }

  function keepSaving(entries: () => Entries<Learned>, everyMs = 30_000): () => void {
    const timer = setInterval(() => {
      try {
        save(entries());
      } catch (error) {
        // A full disk is no reason to end the search. The last save complains if it is still full.
        if (!(error instanceof UsageError)) throw error;
      }
    }, everyMs).unref();
    return () => {
      clearInterval(timer);
      save(entries());
    };
  }

  onDisk(() => prepare(folder));
  return { load, warnings, save, keepSaving };
}

function prepare(folder: string): void {
  makeUnpublished(folder);
  fs.accessSync(folder, fs.constants.W_OK);
  for (const name of fs.readdirSync(folder).filter((name) => TEMPORARY.test(name))) {
    if (Date.now() - parseInt(name) > ABANDONED_MS) fs.rmSync(path.join(folder, name), { force: true });
  }
}
