// A child's memory is the addon's to corrupt, so nothing that it sends is taken on trust.
import { z } from 'zod';
import { callSchema, entrySchema, keySchema, pathSchema, valueSchema } from '../program/schema.js';
import type { Message } from '../protocol/messages.js';

const type = <Type extends string>(name: Type) => z.object({ type: z.literal(name) });
const count = z.int().nonnegative();
const texts = z.array(z.string());
const hex = z.string().regex(/^(?:[0-9a-f]{2})*$/);

export const messageSchema: z.ZodType<Message> = z.discriminatedUnion('type', [
  type('observation').extend({
    index: count,
    keys: z.array(z.int()),
    refusal: z.string().optional(),
    trace: z.string().optional(),
    reads: z.array(pathSchema),
    products: z.array(
      z.object({
        argument: count.optional(),
        path: texts,
        type: z.string(),
        bases: texts,
        doubtful: z.boolean().optional(),
      }),
    ),
    members: z.array(entrySchema),
    harvest: z.array(valueSchema),
    scalars: z.array(z.tuple([count, valueSchema])).optional(),
    gavePromise: z.boolean(),
    calledBack: z.boolean(),
    answeredLate: z.boolean().optional(),
    native: z.string().optional(),
    newCode: z.boolean(),
  }),
  type('inspection').extend({
    entries: z.array(entrySchema),
    classes: z.array(z.object({ name: z.string(), module: count, path: z.array(keySchema) })),
    properties: texts,
    constants: z.array(z.tuple([z.string(), z.number().or(z.string())])),
    reexported: z.array(z.tuple([z.string(), z.string()])),
    libraries: texts,
    modules: z.array(
      z.object({
        error: z.object({ message: z.string(), code: z.string().optional() }).optional(),
        awaits: z.boolean().optional(),
        isEsm: z.boolean().optional(),
      }),
    ),
    threaded: z.boolean(),
    usesNodeApi: z.boolean(),
    limits: texts,
  }),
  type('recorded').extend({ surface: z.enum(['native', 'public']), call: callSchema, failed: z.boolean() }),
  type('binary').extend({ path: z.string() }),
  type('refusals').extend({ lane: count.optional(), counts: z.array(z.tuple([z.string(), count])) }),
  type('owner').extend({ index: count, blocks: z.array(count).optional() }),
  type('enabled').extend({ index: count }),
  type('slow').extend({ index: count, milliseconds: z.number() }),
  type('comparisons').extend({ lane: count.optional(), pairs: z.array(z.tuple([hex, hex])) }),
  type('no-gpu').extend({ entry: z.string() }),
  type('reached-cuda').extend({ entry: z.string() }),
  type('suspect').extend({ index: count }),
  type('keeps').extend({ entry: z.string() }),
  type('config').extend({ config: z.unknown() }),
  type('error').extend({ during: z.enum(['confinement', 'load', 'setup', 'work']), message: z.string() }),
]);

export function parseMessages(log: string): Message[] {
  return log.split('\n').flatMap((line) => {
    try {
      return line === '' ? [] : (messageSchema.safeParse(JSON.parse(line)).data ?? []);
    } catch {
      return [];
    }
  });
}

/** The log with each message changed. A line that is no message is dropped. */
export function rewriteMessages(log: string, change: (message: Message) => Message): string {
  return parseMessages(log)
    .map((message) => `${JSON.stringify(change(message))}\n`)
    .join('');
}
