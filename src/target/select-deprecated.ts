import type { Deprecation, Entry } from '../program/entry.js';
import { MODULE, qualify, splitName } from './entry-names.js';
import type { JsDeprecation } from './js-tags.js';
import { nameMatcher } from './patterns.js';
import type { EntrySettings } from './selection-options.js';
import type { Declared } from './target.js';

export interface DeprecationSources {
  declared: Declared[];
  jsDeprecations: JsDeprecation[];
  /** By the name in C. */
  headerDeprecations: ReadonlyMap<string, Deprecation>;
}

/** The entries of one surface, by name. */
export type Known = ReadonlyMap<string, Entry>;

/** Finds why all of an entry is deprecated: by itself, or with its class or namespace. */
export function deprecationFinder(
  { declared, jsDeprecations, headerDeprecations }: DeprecationSources,
  settings: EntrySettings[],
): (entry: Entry, known: Known) => Deprecation | undefined {
  const configured = settings
    .filter(({ deprecated }) => deprecated)
    .map(({ pattern, deprecated }) => ({ matches: nameMatcher(pattern), deprecated }));
  const scopes = new Map(
    declared.flatMap(({ subpath, deprecatedScope, deprecated }) =>
      deprecatedScope ? [[qualify(subpath, deprecatedScope), deprecated]] : [],
    ),
  );

  function own(name: string, entry: Entry | undefined): Deprecation | undefined {
    const { key, isMember } = splitName(name);
    const tag = jsDeprecations.find((tag) =>
      tag.sourceHash
        ? tag.sourceHash === entry?.sourceHash
        : tag.name === name && (!tag.nativeOnly || entry?.native !== false),
    );
    return (
      tag?.deprecation ??
      entry?.deprecated ??
      (isMember || !entry ? undefined : headerDeprecations.get(key)) ??
      configured.find(({ matches }) => matches(name))?.deprecated
    );
  }

  function inherited(name: string, known: Known): Deprecation | undefined {
    const { parent, isMember } = splitName(name);
    const main = name === MODULE ? undefined : known.get(MODULE);
    // What a main class holds is named without it: `create`, `Parser#parse`.
    if (parent === undefined)
      return main?.kind === 'class' && known.get(name)?.kind === 'function' ? own(MODULE, main) : undefined;
    const holder =
      known.get(parent) ??
      (isMember && main?.kind === 'class' && known.get(name)?.path?.[0] === 'prototype' ? main : undefined);
    // The properties of a deprecated function are often what replaces it.
    const passesOn = isMember || holder?.kind !== 'function';
    return (
      scopes.get(parent) ??
      (passesOn ? own(holder?.name ?? parent, holder) : undefined) ??
      (holder || !isMember ? inherited(parent, known) : undefined)
    );
  }

  return (entry, known) => own(entry.name, entry) ?? inherited(entry.name, known);
}
