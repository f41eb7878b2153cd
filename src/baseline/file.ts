// The baseline as it is stored. Users commit it, so every later release must read what this one writes.
import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { z } from 'zod';
import { portableProgramSchema } from '../program/schema.js';
import { writeAtomically } from '../report/folder-files.js';
import type { Report } from '../report/report.js';
import { shortHash } from '../support/short-hash.js';
import { canonicalJson } from '../support/canonical-json.js';
import { json } from '../support/printable.js';
import { readStoredFile } from '../support/stored-file.js';
import { UsageError } from '../support/usage-error.js';

export const DEFAULT_BASELINE = 'binding-fuzz.baseline.json';
const VERSION = 1;

const reason = z.string().nullable().default(null);

// Loose, so that what people add (a link, an owner) is kept when the file is written again.
const acceptedSchema = z.looseObject({
  function: z.string(),
  kind: z.string(),
  reason,
  by: z.enum(['finding', 'cause']).default('finding'),
  /** It stands for its cause as each run groups findings, with all the symptoms of that. */
  wholeCause: z.boolean().optional(),
  /** The entry in which its program fails, if that is not `function`. */
  metIn: z.string().optional(),
  /** For the reader alone. */
  script: z.string().default(''),
  /** As they were when it was accepted. They count on the same `build`, or while the program hits nothing. */
  id: z.string(),
  group: z.string().optional(),
  target: z.string().optional(),
  build: z.string().optional(),
  /** How many runs it may take to show. */
  runs: z.int().min(1).max(100).optional(),
  replay: portableProgramSchema,
});

const patternSchema = z.looseObject({ entry: z.string().min(1), reason });

const schema = z.looseObject({
  formatVersion: z.literal(VERSION),
  patterns: z.array(patternSchema).default([]),
  accepted: z.array(acceptedSchema),
});

export type Accepted = z.infer<typeof acceptedSchema>;
export type Pattern = z.infer<typeof patternSchema>;
export type BaselineFile = z.infer<typeof schema>;

/** Names an item by its content, since ids of different builds may collide. */
export function keyOf(item: Pick<Accepted, 'function' | 'kind' | 'replay'>): string {
  return shortHash(item.function, item.kind, canonicalJson(item.replay));
}

/** What a run fuzzed, wherever it lay. */
export interface Origin {
  target: string;
  /** A hash of the binaries. */
  build: string;
}

export const originOf = ({ target, environment }: Pick<Report, 'target' | 'environment'>): Origin => ({
  target: target.name,
  build: shortHash(...environment.binaries.map(({ sha256 }) => sha256).sort()),
});

/** Empty when there is no such file. */
export function readBaseline(file: string): BaselineFile {
  if (!fs.existsSync(file)) return { formatVersion: VERSION, patterns: [], accepted: [] };
  const fix = 'Fix it, or restore it from version control.';
  return readStoredFile(file, { name: 'baseline', version: VERSION, schema, fix });
}

/** By code unit: the order must not depend on the machine's locale. */
function sorted<Item>(items: Item[], orderOf: (item: Item) => string): Item[] {
  return items
    .map((item) => ({ item, order: orderOf(item) }))
    .sort((one, other) => Number(one.order > other.order) - Number(one.order < other.order))
    .map(({ item }) => item);
}

function print(baseline: BaselineFile): string {
  const text = json({
    ...baseline,
    patterns: sorted(baseline.patterns, ({ entry }) => entry),
    accepted: sorted(baseline.accepted, (item) => [item.function, item.kind, keyOf(item)].join('\0')),
  });
  // A program takes one line, which a reviewer can pass over.
  return text.replace(/^ {6}"replay": \{\n[^]*?\n {6}\}/gm, (program) => program.replace(/\n */g, ''));
}

export function writeBaseline(file: string, baseline: BaselineFile): void {
  try {
    const real = fs.existsSync(file) ? fs.realpathSync(file) : file;
    writeAtomically(dirname(real), basename(real), print(baseline));
  } catch (error) {
    throw new UsageError(`Cannot write ${file} (${(error as Error).message}).`, { cause: error });
  }
}
