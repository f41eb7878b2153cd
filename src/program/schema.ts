// Checks programs that come from outside this process: a child, a file, a queue.
import { z } from 'zod';
import type { Entry } from './entry.js';
import { RECORD_VERSION, type FindingRecord, type PortableProgram } from './finding-record.js';
import { ODDITY_NAMES } from './oddities.js';
import { MISUSES, WORKER_ENDS, type Call, type Program, type Step } from './program.js';
import type { Shape, Slot } from './shape.js';
import { MOST_ARITY, VIEW_WIDTHS, type Value, type View } from './value.js';

const count = z.int().nonnegative();
const hex = z.string().regex(/^(?:[0-9a-f]{2})*$/);
const side = z.enum(['after', 'before']);
const kind = <Kind extends string>(name: Kind) => z.object({ kind: z.literal(name) });
const op = <Op extends string>(name: Op) => z.object({ op: z.literal(name) });

const text = z.string();
const grown = kind('grown').extend({ count });

export const keySchema = z.string().or(z.object({ symbol: z.string() }));
export const viewSchema = z.enum(Object.keys(VIEW_WIDTHS) as View[]);

export const valueSchema: z.ZodType<Value> = z.lazy(() =>
  z.discriminatedUnion('kind', [
    kind('undefined'),
    kind('null'),
    kind('done'),
    kind('boolean').extend({ value: z.boolean() }),
    kind('number').extend({ value: z.number().or(z.enum(['NaN', 'Infinity', '-Infinity', '-0'])) }),
    kind('bigint').extend({ value: z.string().regex(/^-?\d+$/) }),
    kind('string').extend({ value: z.string(), repeat: count.optional() }),
    kind('path').extend({ name: z.string().regex(/^\w[\w.-]*$/), content: hex.optional() }),
    kind('bytes').extend({
      view: viewSchema,
      length: count,
      fill: hex,
      offset: count.optional(),
      backing: z.enum(['shared', 'detached', 'resizable']).optional(),
    }),
    kind('array').extend({ items: z.array(valueSchema) }),
    kind('object').extend({
      fields: z.array(
        z.object({ key: z.string(), value: valueSchema, getter: steps.or(z.literal('throw')).optional() }),
      ),
    }),
    z.discriminatedUnion('form', [
      grown.extend({ form: z.enum(['string', 'Buffer']), parts: z.tuple([text, text, text, text, text]) }),
      grown.extend({ form: z.literal('array'), item: valueSchema }),
      grown.extend({ form: z.literal('nested'), item: valueSchema, key: text.optional() }),
    ]),
    kind('proxy').extend({ target: valueSchema }),
    kind('oddity').extend({ name: z.enum(ODDITY_NAMES) }),
    kind('callback').extend({
      arity: count.max(MOST_ARITY).optional(),
      generator: z.literal(true).optional(),
      configured: z.array(z.string()).optional(),
      steps: steps.optional(),
      result: valueSchema.or(z.literal('throw')).optional(),
    }),
    kind('forged').extend({ prototype: valueSchema }),
    kind('export').extend({ module: count, path: z.array(keySchema) }),
    kind('ref').extend({ id: count, path: z.array(z.string()).optional() }),
  ]),
);

export const stepSchema: z.ZodType<Step> = z.discriminatedUnion('op', [
  op('call').extend({
    id: z.int().min(-1),
    entry: z.string(),
    access: z.enum(['call', 'new', 'get', 'set']),
    holder: valueSchema,
    key: keySchema.optional(),
    self: valueSchema.optional(),
    args: z.array(valueSchema),
    wait: z.enum(['promise', 'callback']).optional(),
    caught: z.boolean().optional(),
  }),
  op('let').extend({ id: count, value: valueSchema }),
  op('factory').extend({ id: count, name: z.string() }),
  op('detach').extend({ target: count }),
  op('resize').extend({ target: count, bytes: count }),
  op('drop').extend({ target: count }),
  op('gc'),
  op('stall'),
]);

const steps = z.array(stepSchema);

export const callSchema = stepSchema.refine((step) => step.op === 'call') as z.ZodType<Call>;

const moduleFile = z.object({ file: z.string(), awaits: z.boolean().optional() });

export const programSchema: z.ZodType<Program> = z.object({
  steps,
  script: z
    .object({ file: text, code: text, imports: z.record(text, moduleFile), entries: z.array(text) })
    .optional(),
  repeat: count.optional(),
  ending: z.enum(['return', 'exit', 'worker']).optional(),
  workers: z
    .object({
      count: count.max(16),
      rounds: count.max(1000),
      end: z.enum(WORKER_ENDS),
      main: z.literal(true).optional(),
    })
    .optional(),
  misuse: z.enum(MISUSES).optional(),
  tolerant: z.boolean().optional(),
  watch: z
    .object({
      bytes: side.optional(),
      heap: side.optional(),
      exact: count.optional(),
      schedule: count.optional(),
      device: z.enum(['memcheck', 'racecheck', 'initcheck']).optional(),
      check: z.string().optional(),
      skip: count.optional(),
    })
    .optional(),
});

export const portableProgramSchema = z.object({
  surface: z.enum(['native', 'public']),
  modules: z.array(moduleFile),
  program: programSchema,
}) satisfies z.ZodType<PortableProgram>;

export const findingRecordSchema: z.ZodType<FindingRecord> = portableProgramSchema.extend({
  formatVersion: z.literal(RECORD_VERSION),
  id: z.string(),
  function: z.string(),
  kind: z.string(),
  site: z.string(),
  target: z.string(),
  binaries: z.array(z.string()).optional(),
  root: z.string(),
  folder: z.string().optional(),
  config: z.object({ file: z.string(), setup: z.boolean() }).optional(),
  timeoutMs: z.number().positive(),
  runs: z.int().min(1).max(100),
  asked: z.array(count).optional(),
  needsOverlap: z.boolean().optional(),
});

export const pathSchema = z.tuple([count], z.string());

export const entrySchema: z.ZodType<Entry> = z.object({
  name: z.string(),
  kind: z.enum(['function', 'class', 'method', 'accessor']),
  module: count,
  path: z.array(keySchema).optional(),
  key: keySchema.optional(),
  owner: z.string().optional(),
  accessor: z.object({ get: z.boolean(), set: z.boolean() }).optional(),
  native: z.boolean(),
  parameters: z.array(z.string()).optional(),
  variadic: z.boolean().optional(),
  sourceHash: z.string().optional(),
  words: z.array(z.string()).optional(),
  deprecated: z.object({ message: z.string().optional(), place: z.string() }).optional(),
});

const slotFields = { optional: z.boolean().optional(), shapes: z.lazy(() => z.array(shapeSchema)) };

export const slotSchema: z.ZodType<Slot> = z.object({ name: z.string().optional(), ...slotFields });

const shapeSchema: z.ZodType<Shape> = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['undefined', 'null', 'boolean', 'bigint', 'function', 'date']) }),
  z.object({ type: z.literal('string'), examples: z.array(z.string()).optional() }),
  z.object({ type: z.literal('number'), format: z.enum(['int32', 'uint32', 'int64', 'double']).optional() }),
  z.object({ type: z.literal('literal'), value: valueSchema }),
  z.object({ type: z.literal('bytes'), view: viewSchema.optional(), sizes: z.array(count).optional() }),
  z.object({ type: z.literal('array'), element: slotSchema }),
  z.object({ type: z.literal('object'), fields: z.array(z.object({ name: z.string(), ...slotFields })) }),
  z.object({ type: z.literal('handle'), name: z.string().optional() }),
]);
