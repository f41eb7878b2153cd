import { inspect } from 'node:util';
import { nearNames } from '../support/near-names.js';
import { isRecord } from '../support/unknown.js';
import { UsageError } from '../support/usage-error.js';
import type { Form } from './forms.js';
import { OPTION_TABLE, type OptionRow } from './option-table.js';
import type { Options } from './options.js';

/** `place` names the value for the user: `--time`, `binding-fuzz.config.js: time`. */
export function checkValue<T>(value: unknown, form: Form<T>, place: string, base: string): T {
  const parsed = form.parse(value, base);
  if (parsed !== undefined) return parsed;
  const near = form.suggest?.(value);
  const fix = near ? ` Did you mean '${near}'?` : '';
  throw new UsageError(`${place}: expected ${form.accepts}, got ${show(value)}.${fix}`);
}

/** Without `keys`, any key will do. */
export function checkRecord(value: unknown, place: string, keys?: string[]): Record<string, unknown> {
  if (!isRecord(value) || '$code' in value)
    throw new UsageError(`${place}: expected an object, got ${show(value)}.`);
  const unknown = keys && Object.keys(value).find((key) => !keys.includes(key));
  if (!keys || unknown === undefined) return value;
  const [near] = nearNames(unknown, keys);
  const fix = near ? `Did you mean '${near}'?` : `The keys are ${keys.join(', ')}.`;
  throw new UsageError(`${place}: unknown key '${unknown}'. ${fix}`);
}

/** The options of the table that `input` sets. */
export function checkOptions(
  input: Record<string, unknown>,
  placeOf: (row: OptionRow) => string,
  base: string,
): Partial<Options> {
  const fields = OPTION_TABLE.flatMap((row): [string, unknown][] => {
    const value = input[row.key];
    if (!row.field || value === undefined || (row.repeatable && Array.isArray(value) && !value.length))
      return [];
    return [[row.field, checkValue<unknown>(value, row.form, placeOf(row), base)]];
  });
  return Object.fromEntries(fields);
}

function show(value: unknown): string {
  const text = inspect(withoutPassword(value), {
    breakLength: Infinity,
    maxStringLength: 80,
    maxArrayLength: 10,
  });
  return text.replace(/\{ '\$code': '(.*?)' \}/g, '$1');
}

/** The message may end up in a CI log. */
function withoutPassword(value: unknown): unknown {
  return typeof value === 'string' ? value.replace(/^(\w+:\/+)?.*:.*@/s, '$1…@') : value;
}
