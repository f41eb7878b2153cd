// Finds everything callable that a module exports, the shortest way to each first.
import { types } from 'node:util';
import type { ClassPlace } from '../protocol/jobs.js';
import type { Entry } from '../program/entry.js';
import type { Key } from '../program/value.js';
import { attempt } from '../support/attempt.js';
import { isBuiltin, isObject } from './builtins.js';
import { describeFunction, isClass, ownValue, type Callable } from './functions.js';
import { chainOf, keyName, keyOf, membersOf } from './members.js';

const LIMITS = { depth: 6, entries: 20_000, objects: 5000, keys: 20_000, constants: 4000 };
const FUNCTION_KEYS = new Set<PropertyKey>(['prototype', 'arguments', 'caller', 'name', 'length', 'super_']);

export interface Reflection {
  entries: Entry[];
  classes: ClassPlace[];
  properties: string[];
  constants: [string, number | string][];
  limits: Set<string>;
  /** The entry that each function was first found as. */
  callables: Map<unknown, string>;
}

/** Reads a property, which may run the target's code. Gives undefined for one that is known to be lethal. */
export type Read = (holder: object, key: PropertyKey) => unknown;

interface Visit {
  holder: object;
  module: number;
  path: Key[];
  prefix: string;
}

export function reflect(modules: unknown[], prefixes: string[], read: Read): Reflection {
  const found: Reflection = {
    entries: [],
    classes: [],
    properties: [],
    constants: [],
    limits: new Set(),
    callables: new Map(),
  };
  const queue: Visit[] = [];
  const seen = new Set<object>();
  const names = new Set<string>();
  const prototypes = new Map<object, ClassPlace>();

  function within(limit: keyof typeof LIMITS, count: number): boolean {
    if (count >= LIMITS[limit]) found.limits.add(`${limit}: ${LIMITS[limit]}`);
    return count < LIMITS[limit];
  }

  function addEntry(entry: Entry, callable: unknown): void {
    if (names.has(entry.name) || !within('entries', found.entries.length)) return;
    names.add(entry.name);
    found.entries.push(entry);
    if (!found.callables.has(callable)) found.callables.set(callable, entry.name);
  }

  function addFunction(callable: Callable, name: string, module: number, path: Key[], key?: Key): void {
    const ownName = ownValue(callable, 'name');
    const className = key === undefined && typeof ownName === 'string' && ownName !== '' ? ownName : name;
    const kind = isClass(callable, key === undefined ? className : keyName(key)) ? 'class' : 'function';
    addEntry({ name, kind, module, path, key, ...describeFunction(callable) }, callable);
    if (kind !== 'class') return;
    const prototype = ownValue(callable, 'prototype') as object;
    const place = { name: className, module, path: key === undefined ? path : [...path, key] };
    if (!prototypes.has(prototype)) prototypes.set(prototype, place);
  }

  function enqueue(value: object, visit: Omit<Visit, 'holder'>): void {
    const isData = ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value) || types.isExternal(value);
    if (seen.has(value) || isData || !within('depth', visit.path.length) || !within('objects', seen.size))
      return;
    seen.add(value);
    queue.push({ holder: value, ...visit });
  }

  function visitProperty({ holder, module, path, prefix }: Visit, ownKey: string | symbol): void {
    const key = keyOf(ownKey);
    const name = prefix + keyName(key);
    const value = read(holder, ownKey);
    found.properties.push(name);
    const isConstant = typeof value === 'string' ? value.length <= 64 : Number.isFinite(value);
    if (isConstant && found.constants.length < LIMITS.constants)
      found.constants.push([name, value as number | string]);
    if (!isObject(value) || isBuiltin(value)) return;
    // `default` and the like repeat what has a better name. Other aliases are entries of their own.
    const repeats =
      found.callables.has(value) &&
      (path.length > 0 || key === 'default' || (seen.has(value) && isClass(value as Callable, name)));
    if (typeof value === 'function' && !repeats) addFunction(value as Callable, name, module, path, key);
    enqueue(value, { module, path: [...path, key], prefix: `${name}.` });
  }

  function drain(): void {
    for (let visit = queue.shift(); visit; visit = queue.shift()) {
      const { holder } = visit;
      const keys = [
        ...new Set(attempt(() => chainOf(holder).flatMap((link) => Reflect.ownKeys(link))) ?? []),
      ];
      within('keys', keys.length);
      const wanted = keys.filter(
        (key) => key !== 'constructor' && !(typeof holder === 'function' && FUNCTION_KEYS.has(key)),
      );
      const ordered = [
        ...wanted.filter((key) => key !== 'default'),
        ...wanted.filter((key) => key === 'default'),
      ];
      for (const key of ordered.slice(0, attempt(() => Array.isArray(holder)) ? 16 : LIMITS.keys))
        attempt(() => visitProperty(visit, key));
    }
  }

  modules.forEach((exported, module) => {
    if (!isObject(exported)) return;
    const prefix = prefixes[module] ?? '';
    if (typeof exported === 'function' && !seen.has(exported))
      addFunction(exported as Callable, prefix === '' ? '(module)' : prefix.slice(0, -1), module, []);
    enqueue(exported, { module, path: [], prefix });
    drain();
  });

  function addMembers(prototype: object, place: ClassPlace): void {
    found.classes.push(place);
    const chain = chainOf(prototype);
    // What an exported base class has is listed under that class.
    const base = chain.findIndex((link, at) => at > 0 && prototypes.has(link));
    const own = base < 0 ? chain : chain.slice(0, base);
    for (const { entry, callable } of membersOf(own, place.name, {
      module: place.module,
      path: [...place.path, 'prototype'],
    }))
      addEntry(entry, callable);
    for (let link: object | null = prototype; link; link = Reflect.getPrototypeOf(link))
      found.properties.push(...Reflect.ownKeys(link).map((key) => `${place.name}#${keyName(keyOf(key))}`));
  }
  // A proxy's traps and a getter may throw.
  for (const [prototype, place] of prototypes) attempt(() => addMembers(prototype, place));
  return found;
}
