import type { Entry } from '../program/entry.js';
import type { Key } from '../program/value.js';
import { isBuiltin } from './builtins.js';
import { describeFunction, type Callable } from './functions.js';

const NOT_MEMBERS = new Set<PropertyKey>(['constructor', '__proto__']);

export const keyOf = (key: string | symbol): Key =>
  typeof key === 'string' ? key : { symbol: key.description ?? '' };
export const keyName = (key: Key): string => (typeof key === 'string' ? key : `[${key.symbol}]`);

/** The object and the prototypes behind it that are the target's own. */
export function chainOf(start: object | null): object[] {
  const chain: object[] = [];
  for (let link = start; link && !isBuiltin(link) && chain.length < 16; link = Reflect.getPrototypeOf(link))
    chain.push(link);
  return chain;
}

/** The methods and accessors that `links` give an instance of `owner`, with the function behind each. */
export function membersOf(
  links: object[],
  owner: string,
  place: Pick<Entry, 'module' | 'path'>,
): { entry: Entry; callable?: Callable }[] {
  const members = new Map<PropertyKey, { entry: Entry; callable?: Callable } | undefined>();
  for (const link of links) {
    for (const ownKey of Reflect.ownKeys(link)) {
      if (members.has(ownKey) || NOT_MEMBERS.has(ownKey)) continue;
      const key = keyOf(ownKey);
      const common = { name: `${owner}#${keyName(key)}`, ...place, key, owner };
      const { value, get, set } = describeProperty(link, ownKey);
      const callable = (typeof value === 'function' ? value : (get ?? set)) as Callable | undefined;
      if (callable && isBuiltin(callable)) continue;
      const accessor = callable === value ? undefined : { get: !!get, set: !!set };
      const entry = callable && {
        ...common,
        kind: accessor ? 'accessor' : 'method',
        accessor,
        ...describeFunction(callable),
      };
      members.set(ownKey, entry && { entry: entry as Entry, callable });
    }
  }
  return [...members.values()].filter((member) => member !== undefined);
}

/** V8 shows an accessor of a NAN class as data, and refuses to read it from the prototype. */
export function describeProperty(
  link: object,
  key: PropertyKey,
): { value?: unknown; get?: unknown; set?: unknown } {
  try {
    return Object.getOwnPropertyDescriptor(link, key) ?? {};
  } catch {
    return {};
  }
}
