// What crosses the queue, in either direction, is checked on arrival.
import { z } from 'zod';
import type { SliceResult, SliceTask } from '../../executor/slice-task.js';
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

export const taskSchema: z.ZodType<SliceTask> = z.object({
  surface: z.enum(['native', 'public']),
  names: texts,
  callMs: z.number().positive(),
  reuse: z.boolean(),
  isOffCard: z.boolean().optional(),
  tool: z.enum(['memcheck', 'racecheck', 'initcheck']).optional(),
  slice: z.object({
    seed: z.int(),
    from: count,
    count,
    calls: count,
    milliseconds: z.number().max(60_000).optional(),
    slowMs: z.number(),
    yields: z.boolean(),
    collect: z.boolean(),
    keepsAll: z.literal(true).optional(),
    series: z
      .object({ length: z.number(), boldness: z.number(), ofDocuments: z.boolean(), burst: count })
      .optional(),
    headStart: z.number().optional(),
    prologue: recipe.shape.steps.optional(),
    fixed: z.array(programSchema),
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
    overloads: z.record(z.string(), z.object({ live: signatures, deprecated: signatures })),
    guards: z.object({ bytes: z.boolean(), heap: z.boolean(), always: z.boolean().optional() }),
    known: z.array(z.tuple([z.int(), z.int()])),
    saturated: z.boolean(),
  }),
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
    deviceReport: z.string().optional(),
    history: texts.optional(),
    milliseconds: z.number(),
  }),
  gain: z.object({ numbers, strings: z.array(hex) }).optional(),
});

export function printResult({ raw, gain }: SliceResult): z.infer<typeof resultSchema> {
  return {
    raw,
    gain: gain && {
      numbers: gain.numbers.map(Number),
      strings: gain.strings.map((bytes) => Buffer.from(bytes).toString('hex')),
    },
  };
}

/** A worker's blocks are new only to itself, so they are not counted. */
export function parseResult(data: unknown): SliceResult {
  const { raw, gain } = resultSchema.parse(data);
  return {
    raw,
    gain: gain && {
      blocks: 0,
      numbers: gain.numbers,
      strings: gain.strings.map((text) => Buffer.from(text, 'hex')),
    },
  };
}
