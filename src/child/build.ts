// Turns described values into real ones.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import { mayBeMasked, unmaskHex, unmaskText } from '../program/masks.js';
import { ODDITIES } from '../program/oddities.js';
import type { Step } from '../program/program.js';
import type { BytesValue, Field, GrownValue, Key, Value } from '../program/value.js';

/** One run of a program. Callbacks hold on to it, and may outlive it. */
export interface Scope {
  results: unknown[];
  ended: boolean;
  folder?: string;
  /** The callback that the step being built will wait for. */
  done?: (...args: unknown[]) => void;
  /** Is told of each property that is read from a proxy. */
  onRead?: (proxy: Value, key: string) => void;
}

export interface Workshop {
  modules: unknown[];
  configEntries?: unknown;
  scratch: string;
  bytes(value: BytesValue): unknown;
  runInner(steps: Step[], scope: Scope): void;
}

const oddities = new Map<string, () => unknown>();

function makeOddity(name: string): unknown {
  if (!oddities.has(name)) oddities.set(name, runInThisContext(`() => (${ODDITIES[name]})`) as () => unknown);
  return oddities.get(name)!();
}

function throwOnPurpose(): never {
  throw new Error('thrown on purpose');
}

export const withLength = <Made extends object>(made: Made, value: number | undefined): Made =>
  value ? Object.defineProperty(made, 'length', { value }) : made;

export function resolveKey(holder: unknown, key: Key): string | symbol {
  if (typeof key === 'string') return key;
  for (let link: unknown = holder; link; link = Object.getPrototypeOf(link)) {
    const found = Object.getOwnPropertySymbols(link).find(
      ({ description }) => (description ?? '') === key.symbol,
    );
    if (found) return found;
  }
  return Symbol(key.symbol);
}

export function follow(start: unknown, path: Key[]): unknown {
  let value = start;
  for (const key of path) value = (value as Record<PropertyKey, unknown>)[resolveKey(value, key)];
  return value;
}

export function createBuilder(workshop: Workshop): (value: Value, scope: Scope) => unknown {
  function reaction(
    steps: Step[] | undefined,
    result: Value | 'throw' | undefined,
    scope: Scope,
  ): () => unknown {
    let ran = false;
    return () => {
      if (steps && !ran && !scope.ended) {
        ran = true;
        workshop.runInner(steps, scope);
      }
      return result === 'throw' ? throwOnPurpose() : result && build(result, scope);
    };
  }

  function callback({ steps, result, arity, generator }: Value & { kind: 'callback' }, scope: Scope): object {
    const react = reaction(steps, result, scope);
    const made = generator
      ? function* () {
          const yielded = react();
          if (result) yield yielded;
        }
      : react;
    return withLength(made, arity);
  }

  function object(fields: Field[], scope: Scope): object {
    const made: Record<string, unknown> = {};
    for (const { key: stored, value, getter } of fields) {
      const key = unmaskText(stored);
      if (getter) {
        const get = getter === 'throw' ? throwOnPurpose : reaction(getter, value, scope);
        Object.defineProperty(made, key, { get, enumerable: true, configurable: true });
      } else if (key === '__proto__' || key in made) {
        Object.defineProperty(made, key, {
          value: build(value, scope),
          writable: true,
          enumerable: true,
          configurable: true,
        });
      } else made[key] = build(value, scope);
    }
    return made;
  }

  function proxy(value: Value & { kind: 'proxy' }, scope: Scope): object {
    const note = (key: string | symbol) =>
      typeof key === 'string' && value.target.kind === 'object' && scope.onRead?.(value, key);
    return new Proxy(build(value.target, scope) as object, {
      get: (target, key, receiver): unknown => (note(key), Reflect.get(target, key, receiver)),
      has: (target, key) => (note(key), Reflect.has(target, key)),
      getOwnPropertyDescriptor: (target, key) => (note(key), Reflect.getOwnPropertyDescriptor(target, key)),
    });
  }

  function path({ name, content }: Value & { kind: 'path' }, scope: Scope): string {
    const file = join((scope.folder ??= mkdtempSync(join(workshop.scratch, 'repro-'))), name);
    if (content !== undefined) writeFileSync(file, unmaskHex(content), 'hex');
    return file;
  }

  function grown(value: GrownValue, scope: Scope): unknown {
    const { count } = value;
    if (value.form === 'array') return Array(count).fill(build(value.item, scope));
    if (value.form === 'nested') {
      const key = value.key && unmaskText(value.key);
      let made = build(value.item, scope);
      for (let level = 0; level < count; level++)
        made = key === undefined ? [made] : { ...(made as object), [key]: made };
      return made;
    }
    const text = value.parts
      .map(unmaskText)
      .map((part, at) => (at % 2 ? part.repeat(count) : part))
      .join('');
    return value.form === 'Buffer' ? Buffer.from(text) : text;
  }

  function build(value: Value, scope: Scope): unknown {
    switch (value.kind) {
      case 'number':
        return typeof value.value === 'number' ? value.value : Number(value.value);
      case 'export':
        return follow(workshop.modules[value.module], value.path);
      case 'ref':
        return value.path ? follow(scope.results[value.id], value.path) : scope.results[value.id];
      case 'bytes':
        return workshop.bytes(mayBeMasked(value) ? { ...value, fill: unmaskHex(value.fill) } : value);
      case 'string':
        return value.repeat === undefined
          ? unmaskText(value.value)
          : unmaskText(value.value).repeat(value.repeat);
      case 'undefined':
        return undefined;
      case 'null':
        return null;
      case 'boolean':
        return value.value;
      case 'bigint':
        return BigInt(value.value);
      case 'array':
        return value.items.map((item) => build(item, scope));
      case 'object':
        return object(value.fields, scope);
      case 'callback':
        return value.configured ? follow(workshop.configEntries, value.configured) : callback(value, scope);
      case 'done':
        return scope.done;
      case 'grown':
        return grown(value, scope);
      case 'proxy':
        return proxy(value, scope);
      case 'path':
        return path(value, scope);
      case 'oddity':
        return makeOddity(value.name);
      case 'forged':
        return Object.create(build(value.prototype, scope) as object);
    }
  }

  return build;
}
