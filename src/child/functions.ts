// What a function says about itself.
import type { Entry } from '../program/entry.js';

export type Callable = (...args: unknown[]) => unknown;

const MOST_WORDS = 48;

// eslint-disable-next-line @typescript-eslint/unbound-method
const { toString } = Function.prototype;
export const sourceOf = (callable: Callable): string => toString.call(callable);
const isNativeSource = (source: string) => source.endsWith('{ [native code] }');

/** Without running a getter. */
export const ownValue = (object: object, key: PropertyKey): unknown =>
  Object.getOwnPropertyDescriptor(object, key)?.value;

/** A bound function looks native too. */
export const isNative = (callable: Callable): boolean =>
  isNativeSource(sourceOf(callable)) && !String(ownValue(callable, 'name')).startsWith('bound ');

function parametersIn(source: string): string[] {
  const head = source.startsWith('class') ? (/\bconstructor\s*\([^]*/.exec(source)?.[0] ?? '') : source;
  const list =
    /^(?:async\s+)?([\w$]+)\s*=>/.exec(head)?.[1] ?? /\(((?:[^()]|\([^()]*\))*)\)/.exec(head)?.[1] ?? '';
  const flat = list
    .replace(/\/\*[^]*?\*\/|\/\/.*/g, '')
    .replace(/\{[^{}]*\}|\[[^[\]]*\]|\([^()]*\)/g, 'options');
  return flat.split(',').flatMap((part) => /^\s*(?:\.\.\.)?([\w$]+)/.exec(part)?.[1] ?? []);
}

function wordsIn(source: string): string[] {
  const strings = [...source.matchAll(/(['"])([\w./-]{1,32})\1/g)].map((match) => match[2]!);
  const keys = [...source.matchAll(/\b(?:opt\w*|config|settings|params)\??\.(\w+)/gi)].map(
    (match) => match[1]!,
  );
  const typeNames = /^(undefined|object|function|string|number|boolean|symbol|bigint)$/;
  return [...new Set([...strings, ...keys])].filter((word) => !typeNames.test(word)).slice(0, MOST_WORDS);
}

function deprecationOf(callable: Callable, source: string): Entry['deprecated'] {
  const mark = ownValue(callable, 'deprecated');
  if (mark && typeof mark !== 'function')
    return { ...(typeof mark === 'string' && { message: mark }), place: 'its deprecated property' };
  const isWrapper = source.startsWith('function deprecated(...args)') && source.includes('ReflectApply');
  return isWrapper ? { place: 'util.deprecate wrapper' } : undefined;
}

export function describeFunction(
  callable: Callable,
): Pick<Entry, 'native' | 'parameters' | 'variadic' | 'sourceHash' | 'words' | 'deprecated'> {
  const source = sourceOf(callable);
  const deprecated = deprecationOf(callable, source);
  if (isNativeSource(source)) return { native: isNative(callable), deprecated };
  return {
    native: false,
    deprecated,
    parameters: parametersIn(source),
    variadic: /\barguments\b|\.\.\.|^class\b[^{]*\bextends\b/.test(source),
    sourceHash: process
      .getBuiltinModule('node:crypto')
      .createHash('sha256')
      .update(source)
      .digest('hex')
      .slice(0, 16),
    words: wordsIn(source),
  };
}

/** Every native function can be constructed, so its members or its capital must tell. */
export function isClass(callable: Callable, name: string): boolean {
  const prototype = ownValue(callable, 'prototype');
  if (typeof prototype !== 'object' || prototype === null) return false;
  const source = sourceOf(callable);
  if (source.startsWith('class')) return true;
  if (/^(async\s+)?(function\s*)?\*/.test(source)) return false;
  const hasMembers = Reflect.ownKeys(prototype).some((key) => key !== 'constructor');
  if (hasMembers || Object.getPrototypeOf(prototype) !== Object.prototype) return true;
  return !isNativeSource(source) && /^[A-Z]/.test(name) && /\bthis\b/.test(source);
}
