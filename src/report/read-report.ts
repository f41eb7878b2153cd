// report.json as it is stored. Every later release must read what this one writes.
import { join } from 'node:path';
import { z } from 'zod';
import { isFile } from '../support/files.js';
import { readStoredFile } from '../support/stored-file.js';
import { UsageError } from '../support/usage-error.js';
import { isReportPath } from './formats.js';
import { FORMAT_VERSION, USES, type Report } from './report.js';

const text = z.string();
const maybeText = text.nullable();
const surface = z.enum(['native', 'public']);
const counts = { calls: z.number(), accepted: z.number() };
const frames = z.array(
  z.looseObject({
    module: text,
    offset: z.number(),
    function: maybeText,
    file: maybeText,
    line: z.number().nullable(),
  }),
);

const finding = z
  .looseObject({
    id: text,
    function: text,
    surface,
    kind: text,
    group: text,
    reach: z.enum(['public', 'native-only', 'unknown']),
    use: z.enum(USES).optional(),
    refused: text.optional(),
    statement: text.optional(),
    label: text.optional(),
    condition: z.enum(['workers', 'overlap', 'size']).optional(),
    observed: z.array(text).optional(),
    clues: z.looseObject({ keys: z.array(text), places: z.array(text) }).optional(),
    state: z.enum(['new', 'accepted']),
    message: text,
    explanation: z.looseObject({ cause: text, mend: text }).nullable(),
    frames,
    stacks: z.array(z.looseObject({ title: text, frames })).optional(),
    repro: text,
    confirmed: z.looseObject({ runs: z.number(), hits: z.number(), plainNode: z.boolean() }),
  })
  .refine(
    ({ id, repro }) => repro === `findings/${id}/repro.cjs` && isReportPath(repro),
    'it lies outside its folder',
  );

const note = z
  .looseObject({ id: text, kind: text, function: maybeText, message: text, repro: text.optional() })
  .refine(({ id, repro }) => !repro || isReportPath(`notes/${id}/repro.cjs`), 'it lies outside its folder');

const baselineEntry = z.looseObject({
  function: text,
  kind: text,
  state: z.enum(['still-there', 'mended']),
  key: text,
  findings: z.array(text),
});

const fileLines = z.array(z.object({ file: text, lines: z.array(z.int()) }));
const change = z.looseObject({
  since: text,
  entries: z.array(text),
  reached: fileLines,
  unreached: fileLines,
  unmapped: fileLines,
  share: z.number().optional(),
  unknown: z.array(text).optional(),
});

/** What `accept`, `merge` and `replay` rely on. Other fields are kept as they are. */
const schema = z.looseObject({
  formatVersion: z.literal(FORMAT_VERSION),
  complete: z.boolean(),
  seed: z.number(),
  target: z.looseObject({ name: text, version: maybeText, path: text }),
  environment: z.looseObject({
    binaries: z.array(z.looseObject({ path: text, sha256: text })),
    cpuFeatures: z.array(text),
    detectors: z.array(text),
  }),
  totals: z.looseObject({ ...counts, searchSeconds: z.number() }),
  functions: z.array(
    z.looseObject({ name: text, surface, status: text, ...counts, findings: z.array(text) }),
  ),
  findings: z.array(finding),
  notes: z.array(note),
  unexamined: z.int().nonnegative().optional(),
  change: change.optional(),
  baseline: z
    .looseObject({
      file: text,
      entries: z.array(baselineEntry),
      notSeen: z.array(z.looseObject({ function: text, kind: text, key: text, why: text })).optional(),
    })
    .optional(),
  shard: z
    .looseObject({ index: z.int().min(1), count: z.int().max(10_000), plan: text })
    .refine(({ index, count }) => index <= count, 'its index is above its count')
    .optional(),
});

/** Reads the report.json of an output folder. */
export function readReport(dir: string): Report {
  const file = join(dir, 'report.json');
  if (!isFile(file)) throw new UsageError(`There is no ${file}. Name the output folder of a run.`);
  const fix = 'Run binding-fuzz again for a new one.';
  return readStoredFile<unknown>(file, { name: 'report', version: FORMAT_VERSION, schema, fix }) as Report;
}
