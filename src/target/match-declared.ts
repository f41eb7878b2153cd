import type { Entry } from '../program/entry.js';
import type { Surface } from '../program/program.js';
import { wordsOf } from '../support/name-words.js';
import { MODULE, qualify, splitName } from './entry-names.js';
import type { Declared } from './target.js';

/** Finds the declaration of an entry. On a surface that the types do not describe, only name and kind together do. */
export function declarationFinder(
  declared: Declared[],
): (entry: Entry, surface: Surface) => Declared | undefined {
  const byName = new Map<string, Declared>();
  const byOwner = new Map<string, Declared[]>();
  const byKey = new Map<string, Declared[]>();
  const append = (map: Map<string, Declared[]>, key: string, one: Declared) =>
    map.get(key)?.push(one) ?? map.set(key, [one]);
  for (const one of declared.toReversed())
    for (const name of interopNames(one)) byName.set(qualify(one.subpath, name), one);
  for (const one of declared.toReversed()) byName.set(qualify(one.subpath, one.name), one);
  for (const one of declared) {
    const { parent = '', key, isMember } = splitName(one.name);
    if (!isMember) continue;
    append(byOwner, splitName(parent).key, one);
    append(byKey, key, one);
  }

  return (entry, surface) => {
    const named = byName.get(entry.name);
    const { parent = '', key, isMember } = splitName(entry.name);
    if (surface !== declared[0]?.surface) {
      const plain =
        named?.kind === entry.kind &&
        named.name === entry.name &&
        (surface === 'public' || entry.name !== MODULE);
      return plain ? named : undefined;
    }
    if (named || !isMember) return named;
    const ofOwner = byOwner.get(splitName(entry.owner ?? parent).key);
    if (ofOwner) return ofOwner.find(({ name }) => splitName(name).key === key);
    // The class has another name at run time, or none.
    const candidates = byKey.get(key)?.filter(({ kind }) => kind === entry.kind) ?? [];
    return onlyOne(namedLike(entry.owner ?? parent, candidates)) ?? onlyOne(candidates);
  };
}

/** The members of the type whose name makes up most of `owner`, as `Table` does of `NativeTable`. */
function namedLike(owner: string, members: Declared[]): Declared[] {
  const words = wordsOf(owner);
  const scores = members.map(({ name }) => {
    const own = wordsOf(splitName(splitName(name).parent ?? '').key);
    return own.every((word) => words.includes(word)) ? own.length : 0;
  });
  const best = Math.max(1, ...scores);
  return members.filter((_, at) => scores[at] === best);
}

/** One declaration may be inherited by many types. */
const onlyOne = ([first, ...others]: Declared[]): Declared | undefined =>
  others.every(({ place }) => place === first?.place) ? first : undefined;

/** Types and code often disagree on whether the main export is the module or its `default`. */
function interopNames({ name }: Declared): string[] {
  if (name === 'default') return [MODULE];
  if (name === MODULE) return ['default'];
  return [name.startsWith('default.') ? name.slice('default.'.length) : `default.${name}`];
}
