export const MODULE = '(module)';

/** The name of an entry that an entry point calls `name`. */
export function qualify(subpath: string, name: string): string {
  if (subpath === '.') return name;
  return `${subpath.slice(2)}.${name}`;
}

/** `ns.Class#method` is the member `method` of `ns.Class`. A symbol, as in `[Symbol.iterator]`, is one key. */
export function splitName(name: string): { parent?: string; key: string; isMember: boolean } {
  const [, parent, mark, key] = /^(.+?)([.#])(\[.*\]|[^.#]+)$/s.exec(name) ?? [];
  return { parent, key: key ?? name, isMember: mark === '#' };
}

/** By custom, a name with a leading underscore is not for a package's users. */
export const isPrivate = (name: string): boolean => /(^|[#.])_/.test(name);
