import { basename, dirname } from 'node:path';
import { contentsOf, isConfigured } from '../program/walk.js';
import { nearNames } from '../support/near-names.js';
import { UsageError } from '../support/usage-error.js';
import type { EntrySettings } from '../target/selection-options.js';
import { checkOptions, checkRecord, checkValue } from './check.js';
import { OPTION_TABLE } from './option-table.js';
import type { Options } from './options.js';
import * as forms from './forms.js';

export const CONFIG_KEYS = [
  ...OPTION_TABLE.filter((row) => row.field).map((row) => row.key),
  ...['target', 'allow', 'deprecated', 'setup', 'factories', 'entries'],
];
export const ENTRY_KEYS = ['timeout', 'unsafe', 'receiver', 'samples', 'args'];

/** Checks the plain form of the config file `file`, and gives the options that it sets. */
export async function checkConfig(plain: unknown, file: string): Promise<Partial<Options>> {
  const base = dirname(file);
  const config = checkRecord(plain, file, [...CONFIG_KEYS, '$schema']);
  const at = (key: string) => `${file}: ${key}`;
  const allow = checkRecord(config.allow ?? {}, at('allow'), ['read', 'write']);
  const allowed = (key: string) =>
    checkValue(allow[key] ?? [], forms.listOf(forms.path), at(`allow.${key}`), base);
  const factories = Object.keys(checkRecord(config.factories ?? {}, at('factories')));

  const entries = checkDeprecated(config.deprecated ?? [], at('deprecated'), basename(file));
  for (const [pattern, entry] of Object.entries(checkRecord(config.entries ?? {}, at('entries')))) {
    entries.push({ pattern, ...(await checkEntry(entry, at(`entries['${pattern}']`), factories)) });
  }
  return {
    ...checkOptions(config, (row) => at(row.key), base),
    ...(config.target !== undefined && {
      target: checkValue(config.target, forms.target, at('target'), base),
    }),
    allow: { read: allowed('read'), write: allowed('write') },
    entries,
    config: {
      file,
      setup: config.setup === true,
      factories,
      hasSampleFunctions: entries.some(holdsFunction),
    },
  };
}

const holdsFunction = ({ samples }: EntrySettings) =>
  samples
    .flat()
    .some(
      (value) =>
        value.kind !== 'factory' && contentsOf([{ op: 'let', id: 0, value }]).values.some(isConfigured),
    );

function checkDeprecated(value: unknown, place: string, fileName: string): EntrySettings[] {
  if (Array.isArray(value) || typeof value === 'string') {
    const patterns = checkValue(value, forms.listOf(forms.glob), place, '');
    return patterns.map((pattern) => ({ pattern, deprecated: { place: fileName }, samples: [] }));
  }
  return Object.entries(checkRecord(value, place)).map(([pattern, reason]) => {
    const form = { ...forms.text, accepts: 'the reason, as text' };
    const message = checkValue(reason, form, `${place}['${pattern}']`, '');
    return { pattern, deprecated: { message, place: fileName }, samples: [] };
  });
}

async function checkEntry(
  value: unknown,
  place: string,
  factories: string[],
): Promise<Omit<EntrySettings, 'pattern'>> {
  const entry = checkRecord(value, place, ENTRY_KEYS);
  const read = <T>(key: string, form: forms.Form<T>) =>
    entry[key] === undefined ? undefined : checkValue(entry[key], form, `${place}.${key}`, '');
  const receiver = read('receiver', { ...forms.text, accepts: "a factory's name" });
  const samples = await checkSamples(entry.samples, place);
  const products = samples.flat().flatMap((arg) => (arg.kind === 'factory' ? [arg.name] : []));
  const missing = [...(receiver ? [receiver] : []), ...products].find((name) => !factories.includes(name));
  if (missing !== undefined) {
    const [near] = nearNames(missing, factories);
    const fix = near ? `Did you mean '${near}'?` : 'Add it to `factories`, in a JavaScript config file.';
    throw new UsageError(`${place}: there is no factory '${missing}'. ${fix}`);
  }
  return {
    timeoutMs: read('timeout', forms.timeout),
    unsafe: read('unsafe', forms.boolean),
    receiver,
    samples,
  };
}

async function checkSamples(samples: unknown, place: string): Promise<EntrySettings['samples']> {
  if (Array.isArray(samples) && samples.length === 0) return [];
  const { samplesSchema } = await import('./samples-schema.js');
  const result = samplesSchema.safeParse(samples);
  if (!result.success)
    throw new UsageError(`${place}: its samples came back damaged from the process that read them.`);
  return result.data;
}
