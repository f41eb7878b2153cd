import { qualify, splitName } from './entry-names.js';
import { readScripts } from './scripts.js';
import type { Declared, Target } from './target.js';

/**
 * The declarations that the target promises and lacks. `entryNames` names every property, callable or not, of
 * the exports and prototypes of the surface that the types describe. In doubt, nothing is missing.
 */
export function missingExports(
  declared: Declared[],
  target: Target,
  entryNames: Iterable<string>,
): Declared[] {
  const seen = new Set(entryNames);
  const nameOf = (one: Declared) => qualify(one.subpath, one.name);
  const borrowed = target.types.filter(({ origin }) => origin === 'borrowed').map(({ subpath }) => subpath);
  const absent = declared.filter(
    (one) => one.promised && !borrowed.includes(one.subpath) && !seen.has(nameOf(one)),
  );
  if (absent.length === 0) return [];

  const present = declared.filter((one) => seen.has(nameOf(one)));
  const opened = new Set([...seen].map((name) => splitName(name).parent));
  const withMethods = new Set(
    present.filter(({ kind }) => kind === 'method').map((one) => splitName(nameOf(one)).parent),
  );
  const scripts = [...readScripts(target).values()];

  return absent.filter((one) => {
    const { parent, key, isMember } = splitName(one.name);
    // With nothing in common, the types are of something else, or the entry point did not load.
    if (!present.some(({ subpath }) => subpath === one.subpath)) return false;
    if (key.startsWith('[') || seen.has(qualify(one.subpath, `default.${one.name}`))) return false;
    if (parent !== undefined) {
      // A namespace that is absent or empty is for another platform; a class without methods puts them on instances.
      const holders = isMember ? withMethods : opened;
      if (
        !holders.has(qualify(one.subpath, parent)) ||
        key in (isMember ? Object.prototype : Function.prototype)
      )
        return false;
    }
    const word = key.replace(/[^\w]/g, '\\$&');
    // JavaScript may add a method to each instance, and an export later or under a condition.
    const added = new RegExp(
      isMember ? `(?<![\\w$])${word}(?![\\w$])` : `\\.${word}\\s*(\\|\\||\\?\\?)?=[^=]|['"\`]${word}['"\`]`,
    );
    return !scripts.some((text) => added.test(text));
  });
}
