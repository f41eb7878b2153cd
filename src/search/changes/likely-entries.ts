// Guesses from names which entries lead to a change, so that they are called first. Only coverage tells for sure.
import type { Entry } from '../../program/entry.js';
import { wordsOf } from '../../support/name-words.js';

/** A changed function or one of its callers, by its symbol. */
export interface NearFunction {
  symbol: string;
  distance: number;
}

/** A name that follows so many different strings is a type or a helper, and not what they register. */
const MOST_ALIASES = 4;
/** A whole name that agrees goes before any part of one, and a class that agrees too before one that does not. */
const PENALTY = { part: 20, otherClass: 10 };

const plain = (name: string) => wordsOf(name).join('');

/** C++ and Rust write each part of a name after its length. */
function identifiersIn(symbol: string): string[] {
  if (!/^_[ZR]/.test(symbol)) return symbol.split('.', 1);
  const found: string[] = [];
  const length = /\d+/g;
  for (let match = length.exec(symbol); match; match = length.exec(symbol)) {
    found.push(symbol.slice(length.lastIndex, length.lastIndex + Number(match[0])));
    length.lastIndex += Number(match[0]);
  }
  return found;
}

/** For each identifier, the quoted names just before it. `InstanceMethod("next", &Cursor::Step)` gives one to `Step`. */
function aliasesIn(sources: string[]): Map<string, Set<string>> {
  const aliases = new Map<string, Set<string>>();
  for (const source of sources)
    for (const [, name = '', rest = ''] of source.matchAll(/"([\w$]+)"([^";]{0,200})/g))
      for (const identifier of rest.match(/\w+\b(?!::)/g) ?? [])
        aliases.set(identifier, (aliases.get(identifier) ?? new Set<string>()).add(name));
  return aliases;
}

/** `js_parse_all` may serve `parseAll` or `parse`. */
const partsOf = (identifier: string) =>
  wordsOf(identifier).flatMap((_, from, words) =>
    words.slice(from).map((__, more) => words.slice(from, from + more + 1).join('')),
  );

/** Gives each entry's place in the order, the least first, or Infinity. `sources` are those that may register functions. */
export function rankByNames(near: NearFunction[], sources: string[]): (entry: Entry) => number {
  const aliases = aliasesIn(sources);
  const aliasesOf = (identifier: string) => {
    const names = [...(aliases.get(identifier) ?? [])];
    return names.length > MOST_ALIASES ? [] : names;
  };
  const functions = near.map(({ symbol, distance }) => {
    const identifiers = identifiersIn(symbol);
    const names = new Set([...identifiers, ...identifiers.flatMap(aliasesOf)].map(plain));
    return { distance, names, parts: new Set(identifiers.flatMap(partsOf)) };
  });
  return ({ key, name, owner }) => {
    const own = plain(typeof key === 'string' ? key : name);
    const ownClass = owner && plain(owner);
    return functions.reduce((least, { distance, names, parts }) => {
      const byName = names.has(own) ? 0 : parts.has(own) ? PENALTY.part : Infinity;
      const byClass = !ownClass || parts.has(ownClass) ? 0 : PENALTY.otherClass;
      return Math.min(least, distance + byName + byClass);
    }, Infinity);
  };
}
