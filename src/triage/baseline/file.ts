// The baseline as it is stored. Users commit it, so every later release must read what this one writes.
import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { z } from 'zod';
import { portableProgramSchema } from '../../program/schema.js';
import { writeAtomically } from '../../report/folder-files.js';
import type { Report } from '../../report/report.js';
import { shortHash } from '../../support/short-hash.js';
import { canonicalJson } from '../../support/canonical-json.js';
import { omit } from '../../support/omit.js';
import { json } from '../../support/printable.js';
import { readStoredFile } from '../../support/stored-file.js';
import { UsageError } from '../../support/usage-error.js';

export const DEFAULT_BASELINE = 'binding-fuzz.baseline.json';
const VERSION = 1;

const reason = z.string().nullable().default(null);

// Loose, so that what people add (a link, an owner) is kept when the file is written again.
const acceptedSchema = z.looseObject({
  function: z.string(),
  kind: z.string(),
  reason,
  by: z.enum(['finding', 'cause']).default('finding'),
  /** It also accepts the findings that share code with its own. */
  wholeCause: z.boolean().optional(),
  /** The entry in which its program fails, if that is not `function`. */
  metIn: z.string().optional(),
  /** What must stay the same in a later build, as far as it was known. */
  symptom: z
    .object({
      words: z.string(),
      nearNull: z.boolean(),
      access: z.string(),
      function: z.string(),
      statement: z.string(),
    })
    .partial()
    .optional(),
  /** What guards caught in its program, as `Clues` has it. */
  caught: z.string().optional(),
  /** For the reader alone. */
  script: z.string().default(''),
  /** As they were when it was accepted. They count on the same `build`, or for a fault that its program need not show each time. */
  id: z.string(),
  keys: z.array(z.string()).optional(),
  target: z.string().optional(),
  build: z.string().optional(),
  /** How many runs it may take to show. */
  runs: z.int().min(1).max(100).optional(),
  asked: z.array(z.int()).optional(),
  /** Its program ran clean when each call was waited for. */
  needsOverlap: z.boolean().optional(),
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

/** Release 0.1 had no `wholeCause`, and both releases named a cause by a `group` that need not have named any code. */
const migrated = (item: Accepted): Accepted => ({
  ...omit<Accepted>(item, 'group'),
  ...(item.by === 'cause' && { wholeCause: true }),
});

/** Empty when there is no such file. */
export function readBaseline(file: string): BaselineFile {
  if (!fs.existsSync(file)) return { formatVersion: VERSION, patterns: [], accepted: [] };
  const fix = 'Fix it, or restore it from version control.';
  const baseline = readStoredFile(file, { name: 'baseline', version: VERSION, schema, fix });
  return { ...baseline, accepted: baseline.accepted.map(migrated) };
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
  // A program and its hashes take a line each, which a reviewer can pass over.
  return text.replace(/^ {6}"(replay|symptom|keys|asked)": [{[]\n[^]*?\n {6}[}\]]/gm, (value) =>
    value.replace(/\n */g, ''),
  );
}

export function writeBaseline(file: string, baseline: BaselineFile): void {
  try {
    const real = fs.existsSync(file) ? fs.realpathSync(file) : file;
    writeAtomically(dirname(real), basename(real), print(baseline));
  } catch (error) {
    throw new UsageError(`Cannot write ${file} (${(error as Error).message}).`, { cause: error });
  }
}
