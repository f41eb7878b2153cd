// What crosses the queue, in either direction, is checked on arrival.
import { z } from 'zod';
import type { TaskResult, Task } from '../../executor/task.js';
import { FAMILIES } from '../../program/family.js';
import type { Call } from '../../program/program.js';
import {
  entrySchema,
  pathSchema,
  programSchema,
  slotSchema,
  stepSchema,
  valueSchema,
} from '../../program/schema.js';

const count = z.int().nonnegative();
const texts = z.array(z.string());
const numbers = z.array(z.number());
const family = z.enum(FAMILIES);
const values = z.array(valueSchema);
const hex = z.string().regex(/^(?:[0-9a-f]{2})*$/);
const call = stepSchema.refine((step) => step.op === 'call') as z.ZodType<Call>;
const handles = z.array(z.object({ id: count, path: texts.optional(), type: z.string() }));
const recipe = z.object({ steps: z.array(stepSchema), handles });
const signatures = z.array(z.object({ params: z.array(slotSchema), rest: z.boolean().optional() }));

const seed = recipe.extend({
  call,
  accepted: z.boolean(),
  weight: z.number().min(0).max(100),
  refusal: z.string().optional(),
  advice: z
    .object({
      position: count.optional(),
      families: z.array(family),
      generator: z.literal(true).optional(),
      elements: family.optional(),
      numbers,
      words: texts,
    })
    .optional(),
  frontier: pathSchema.optional(),
});

const dictionary = z.object({
  pool: z.object({
    numbers,
    strings: texts,
    bigints: z.array(z.string().regex(/^-?\d+$/)),
    anything: values,
  }),
  numbers,
  words: texts,
  tokens: z.array(hex),
  comparisons: z.array(z.tuple([hex, hex])),
  data: values,
  documents: values.optional(),
  exports: values,
});

const brief = z.object({
  focus: z.object({
    entry: entrySchema,
    params: z.array(slotSchema),
    arity: count.optional(),
    givesPromise: z.boolean(),
    callsBack: z.boolean(),
    receivers: texts,
  }),
  seeds: z.array(seed),
  recipes: z.record(z.string(), z.array(recipe)),
  moves: z.array(z.object({ call, needs: handles, opens: z.number(), closes: z.number() })),
  dictionary,
  avoid: texts,
  slowMs: z.number(),
  overloads: z.record(z.string(), z.object({ live: signatures, deprecated: signatures })),
  known: z.array(z.tuple([z.int(), z.int()])),
  saturated: z.boolean(),
});
const order = { seed: z.int(), calls: count, prologue: recipe.shape.steps.optional() };
const milliseconds = z.number().positive().max(60_000);

const slice = brief.extend({
  ...order,
  from: count,
  count,
  milliseconds: milliseconds.optional(),
  yields: z.boolean(),
  collect: z.boolean(),
  headStart: z.number().optional(),
  fixed: z.array(programSchema),
  guards: z.object({ bytes: z.boolean(), heap: z.boolean(), always: z.boolean().optional() }),
});

const loop = z.object({
  ...order,
  callMs: milliseconds.optional(),
  guardsBytes: z.boolean(),
  heapShare: z.number(),
  bursts: z.boolean(),
  constants: z.array(z.tuple([z.string(), z.number()])),
  lanes: z.array(
    brief.extend({ seeds: z.array(seed).min(1), milliseconds, boldness: z.number(), closes: z.boolean() }),
  ),
});

export const taskSchema: z.ZodType<Task> = z.object({
  surface: z.enum(['native', 'public']),
  job: z.discriminatedUnion('type', [
    z.object({ type: z.literal('slice'), names: texts, slice }),
    z.object({ type: z.literal('loop'), names: texts, loop }),
  ]),
  callMs: z.number().positive(),
  reuse: z.boolean(),
  isOffCard: z.boolean().optional(),
  tool: z.enum(['memcheck', 'racecheck', 'initcheck']).optional(),
});

const resultSchema = z.object({
  raw: z.object({
    status: z.int().optional(),
    signal: z.string().optional(),
    output: z.string(),
    limit: z.enum(['time', 'memory', 'disk', 'threads']).optional(),
    head: z.array(count),
    crash: z.string(),
    trace: z.string(),
    log: z.string(),
    turns: z.base64().optional(),
    deviceReport: z.string().optional(),
    history: texts.optional(),
    milliseconds: z.number(),
  }),
  gains: z.array(z.tuple([z.string(), z.object({ numbers, strings: z.array(hex) })])),
});

export function printResult({ raw, gains }: TaskResult): z.infer<typeof resultSchema> {
  return {
    raw,
    gains: gains.map(([entry, { numbers, strings }]) => [
      entry,
      { numbers: numbers.map(Number), strings: strings.map((bytes) => Buffer.from(bytes).toString('hex')) },
    ]),
  };
}

/** A worker's blocks are new only to itself, so they are not counted. */
export function parseResult(data: unknown): TaskResult {
  const { raw, gains } = resultSchema.parse(data);
  return {
    raw,
    gains: gains.map(([entry, { numbers, strings }]) => [
      entry,
      { blocks: 0, numbers, strings: strings.map((text) => Buffer.from(text, 'hex')) },
    ]),
  };
}
