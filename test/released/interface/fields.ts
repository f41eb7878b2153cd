// The JSON that release 0.1.0 writes. A later release may add fields, and nothing here may change.
import { z } from 'zod';

const text = z.string();
const number = z.number();
const surface = z.enum(['native', 'public']);
const target = z.object({ name: text, version: text.nullable(), path: text });
const deprecated = z.object({ place: text, message: text.optional() }).optional();

const frames = z.array(
  z.object({
    module: text,
    offset: number,
    function: text.nullable(),
    file: text.nullable(),
    line: number.nullable(),
  }),
);

const notes = z.array(
  z.object({ id: text, kind: text, function: text.nullable(), message: text, repro: text.optional() }),
);

const environment = z.object({
  bindingFuzz: text,
  node: text,
  os: text,
  arch: text,
  libc: text.nullable(),
  cpu: text,
  cpuFeatures: z.array(text),
  binaries: z.array(z.object({ path: text, sha256: text })),
  sandbox: z.boolean(),
  probe: z.boolean(),
  detectors: z.array(text),
  gpu: z.object({ name: text, driver: text }).optional(),
});

const entry = z.object({
  name: text,
  surface,
  status: z.enum(['passed', 'failed', 'unexercised', 'skipped', 'untested']),
  reason: text.nullable(),
  calls: number,
  accepted: number,
  signature: text.nullable(),
  findings: z.array(text),
  deprecated,
  refusal: text.optional(),
  configHint: text.optional(),
  declaredAt: z.object({ file: text, line: number }).optional(),
  blocks: number.optional(),
});

const finding = z.object({
  id: text,
  function: text,
  surface,
  nativeFunction: text.nullable(),
  kind: text,
  phase: z.enum(['load', 'setup', 'call', 'async', 'gc', 'exit']),
  group: text,
  reach: z.enum(['public', 'native-only', 'unknown']),
  state: z.enum(['new', 'accepted']),
  message: text,
  explanation: z.object({ cause: text, mend: text }).nullable(),
  access: z.enum(['read', 'write', 'execute']).optional(),
  detector: text.optional(),
  acceptedBecause: text.optional(),
  frames,
  stacks: z.array(z.object({ title: text, frames })).optional(),
  repro: text,
  confirmed: z.object({ runs: number, hits: number, plainNode: z.boolean() }),
});

const baselineEntry = z.object({
  function: text,
  kind: text,
  state: z.enum(['still-there', 'mended']),
  reason: text.nullable(),
  key: text,
  findings: z.array(text),
});

/** report.json */
export const REPORT = z.object({
  formatVersion: z.literal(1),
  complete: z.boolean(),
  seed: number,
  target,
  environment,
  totals: z.object({ calls: number, accepted: number, searchSeconds: number }),
  functions: z.array(entry),
  findings: z.array(finding),
  notes,
  coverage: z
    .object({
      blocks: number,
      timeline: z.array(z.object({ seconds: number, blocks: number })),
      growing: z.boolean(),
    })
    .optional(),
  baseline: z.object({ file: text, entries: z.array(baselineEntry) }).optional(),
  shard: z.object({ index: number, count: number, plan: text }).optional(),
});

/** finding.json */
export const FINDING_RECORD = z.object({
  formatVersion: z.literal(1),
  id: text,
  function: text,
  kind: text,
  site: text,
  target: text,
  root: text,
  surface,
  modules: z.array(z.object({ file: text, awaits: z.boolean().optional() })),
  config: z.object({ file: text, setup: z.boolean() }).optional(),
  program: z.object({ steps: z.array(z.object({ op: text })) }),
  timeoutMs: number,
  runs: number,
});

/** What `list --json` prints. */
export const LISTING = z.object({
  target,
  binaries: z.array(text),
  entries: z.array(
    z.object({
      name: text,
      surface,
      kind: z.enum(['function', 'class', 'method', 'accessor']),
      signature: text.nullable(),
      skipped: text.nullable(),
      deprecated,
    }),
  ),
  notes,
});
