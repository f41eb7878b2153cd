import { inspect, types } from 'node:util';
import type { Arbitrary } from 'fast-check';
import { describeValue, IndescribableError } from '../program/describe.js';
import type { Value } from '../program/value.js';
import { isRecord } from '../support/unknown.js';
import type { EntrySettings } from '../target/selection-options.js';

type Sample = EntrySettings['samples'][number];

/**
 * A config as JSON, not yet checked. In it `setup` and each factory are `true`, and an entry's `samples` are
 * described values, with those drawn from its `args` added. `seeded` says that there were such draws.
 */
export type PlainConfig = { config: unknown; seeded: boolean } | { problem: string };

const DRAWS = 100;

/** A mistake that could not be seen any more in the JSON. */
class Mistake extends Error {}

export async function toPlainConfig(config: unknown, seed: number): Promise<PlainConfig> {
  try {
    if (!isRecord(config)) throw new Mistake(`expected an object of options, got ${inspect(config)}.`);
    const { setup, factories, entries } = config;
    const plain = { ...config };
    if (setup !== undefined) plain.setup = markCode(setup, 'setup');
    if (isRecord(factories)) {
      const marks = Object.entries(factories).map(([name, make]) => [
        name,
        markCode(make, `factories.${name}`),
      ]);
      plain.factories = Object.fromEntries(marks);
    }
    let seeded = false;
    if (isRecord(entries)) {
      const described: [string, unknown][] = [];
      for (const [pattern, entry] of Object.entries(entries)) {
        seeded ||= isRecord(entry) && Array.isArray(entry.args) && entry.args.some(isArbitrary);
        described.push([pattern, await plainEntry(entry, pattern, seed)]);
      }
      plain.entries = Object.fromEntries(described);
    }
    return { config: JSON.parse(JSON.stringify(plain, keepVisible)), seeded };
  } catch (error) {
    if (error instanceof Mistake || error instanceof IndescribableError) return { problem: error.message };
    throw error;
  }
}

function markCode(code: unknown, place: string): true {
  if (typeof code === 'function') return true;
  throw new Mistake(
    `${place}: expected a function, which needs a JavaScript config file, got ${inspect(code)}.`,
  );
}

async function plainEntry(entry: unknown, pattern: string, seed: number): Promise<unknown> {
  if (!isRecord(entry)) return entry;
  const place = `entries['${pattern}']`;
  const { samples = [], args, ...rest } = entry;
  if (!Array.isArray(samples) || !samples.every(Array.isArray)) {
    throw new Mistake(`${place}.samples: expected a list of argument lists, such as [[1, "a"], [2, "b"]].`);
  }
  if (args !== undefined && !Array.isArray(args)) {
    throw new Mistake(`${place}.args: expected a list, with an arbitrary or a value for each argument.`);
  }
  const lists = [
    ...samples.map((list, index) =>
      describeList(list, `${place}.samples[${index}]`, [pattern, 'samples', String(index)]),
    ),
    ...(args ? await draw(args, seed) : []).map((list) =>
      describeList(list, `${place}.args`, [pattern, 'args'], args),
    ),
  ];
  return { ...rest, samples: [...new Map(lists.map((list) => [JSON.stringify(list), list])).values()] };
}

async function draw(args: unknown[], seed: number): Promise<unknown[][]> {
  if (!args.some(isArbitrary)) return [args];
  const fc = await import('fast-check');
  const lists = fc.sample(fc.tuple(...args.filter(isArbitrary)), { seed, numRuns: DRAWS });
  return lists.map((drawn) => {
    let next = 0;
    return args.map((arg) => (isArbitrary(arg) ? drawn[next++] : arg));
  });
}

/** A function cannot be stored as data, so it is named by where the config file has it. */
function withFunctionsAt(path: string[], value: Value): Value {
  const inner = (key: string | number, part: Value) => withFunctionsAt([...path, String(key)], part);
  if (value.kind === 'callback') return { kind: 'callback', configured: path };
  if (value.kind === 'array') return { ...value, items: value.items.map((item, at) => inner(at, item)) };
  if (value.kind !== 'object') return value;
  return { ...value, fields: value.fields.map(({ key, value: part }) => ({ key, value: inner(key, part) })) };
}

/** `written` is the list as the config file has it, where `list` was drawn from that. */
function describeList(list: unknown[], place: string, path: string[], written = list): Sample {
  const describe = (arg: unknown, index: number) => {
    const value = describeValue(arg, `${place}[${index}]`, misplaced);
    return isArbitrary(written[index]) ? value : withFunctionsAt([...path, String(index)], value);
  };
  return Array.from(list, (arg, index) =>
    isRecord(arg) && typeof arg.$factory === 'string'
      ? { kind: 'factory', name: arg.$factory }
      : describe(arg, index),
  );
}

function misplaced(part: object): string | undefined {
  if (isArbitrary(part))
    return 'is an arbitrary, which must be a whole argument in `args`. Try fc.record or fc.tuple.';
  if ('$factory' in part)
    return 'must name a factory, and be a whole argument. Let the factory make all of it.';
  return undefined;
}

/** By its methods, since the config file may have another copy of fast-check. */
function isArbitrary(value: unknown): value is Arbitrary<unknown> {
  return isRecord(value) && ['generate', 'shrink', 'map'].every((name) => typeof value[name] === 'function');
}

/** JSON would drop or disguise these, and the check must be able to name them. */
function keepVisible(_key: string, value: unknown): unknown {
  const lost =
    ['function', 'symbol', 'bigint'].includes(typeof value) ||
    (typeof value === 'number' && !Number.isFinite(value)) ||
    [types.isRegExp, types.isMap, types.isSet].some((is) => is(value));
  return lost ? { $code: inspect(value) } : value;
}
