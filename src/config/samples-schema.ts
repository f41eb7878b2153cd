import { z } from 'zod';
import { VIEW_WIDTHS, type Value, type View } from '../program/value.js';
import type { EntrySettings } from '../target/selection-options.js';

/** What `describeValue` can give. */
const value: z.ZodType<Value> = z.lazy(() =>
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('undefined') }),
    z.object({ kind: z.literal('null') }),
    z.object({ kind: z.literal('callback'), configured: z.array(z.string()).optional() }),
    z.object({ kind: z.literal('boolean'), value: z.boolean() }),
    z.object({
      kind: z.literal('number'),
      value: z.number().or(z.enum(['NaN', 'Infinity', '-Infinity', '-0'])),
    }),
    z.object({ kind: z.literal('bigint'), value: z.string().regex(/^-?\d+$/) }),
    z.object({ kind: z.literal('string'), value: z.string() }),
    z.object({
      kind: z.literal('bytes'),
      view: z.enum(Object.keys(VIEW_WIDTHS) as View[]),
      length: z.int().nonnegative(),
      fill: z.string().regex(/^[0-9a-f]*$/),
      backing: z.literal('shared').optional(),
    }),
    z.object({ kind: z.literal('array'), items: z.array(value) }),
    z.object({ kind: z.literal('object'), fields: z.array(z.object({ key: z.string(), value })) }),
  ]),
);

export const samplesSchema: z.ZodType<EntrySettings['samples']> = z.array(
  z.array(value.or(z.object({ kind: z.literal('factory'), name: z.string() }))),
);
