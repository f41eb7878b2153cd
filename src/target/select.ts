import type { Deprecation, Entry } from '../program/entry.js';
import type { Surface } from '../program/program.js';
import { declarationFinder } from './match-declared.js';
import { anyMatcher, nameMatcher } from './patterns.js';
import { deprecationFinder, type DeprecationSources } from './select-deprecated.js';
import type { EntrySettings, SelectionOptions } from './selection-options.js';
import type { Declared } from './target.js';

export { missingExports } from './missing-exports.js';
export { checkPatterns, unmatchedPatterns } from './patterns.js';

/** What is to be done with an entry, and what the types and the config file say of it. */
export interface Selection {
  entry: Entry;
  declared?: Declared;
  settings: { timeoutMs: number; unsafe: boolean; receiver?: string; samples: EntrySettings['samples'] };
  /** With the role `fuzz`: only some overloads are deprecated, or `--include-deprecated` was given. */
  deprecated?: Deprecation;
  /** A `helper` is left out by `--only`, but may be called to make receivers and handles. */
  role: 'fuzz' | 'helper' | 'never';
  skipped: 'deprecated' | '--skip' | '--only' | null;
}

export interface SelectorInput extends DeprecationSources {
  options: SelectionOptions;
  /** What reflection found. Without it, select a class before its members and the public surface first. */
  entries?: Partial<Record<Surface, Entry[]>>;
}

export function entrySelector(input: SelectorInput): (entry: Entry, surface: Surface) => Selection {
  const { options } = input;
  const index = (entries: Entry[] = []) => new Map(entries.map((entry) => [entry.name, entry]));
  const known = { public: index(input.entries?.public), native: index(input.entries?.native) };
  const findDeclared = declarationFinder(input.declared);
  const findDeprecation = deprecationFinder(input, options.entries);
  const settingsOf = settingsFinder(options);
  const [isChosen, isSkipped] = [anyMatcher(options.only), anyMatcher(options.skip)];

  function skipReason(name: string, deprecated: boolean): Selection['skipped'] {
    if (deprecated && !options.includeDeprecated) return 'deprecated';
    if (isSkipped(name)) return '--skip';
    return options.only.length > 0 && !isChosen(name) ? '--only' : null;
  }

  return (entry, surface) => {
    known[surface].set(entry.name, entry);
    const named = findDeclared(entry, surface);
    // The types then describe the wrapper, whose arguments may be other ones.
    const isWrapped = surface === 'native' && known.public.get(entry.name)?.native === false;
    const declared = isWrapped ? undefined : named;
    const whole = named?.deprecated ?? findDeprecation(entry, known[surface]);
    const deprecated = whole ?? declared?.overloads.find((overload) => overload.deprecated)?.deprecated;
    const skipped = skipReason(entry.name, whole !== undefined);
    return {
      entry,
      ...(declared && { declared }),
      settings: settingsOf(entry.name),
      ...(deprecated && { deprecated }),
      role: skipped === null ? 'fuzz' : skipped === '--only' ? 'helper' : 'never',
      skipped,
    };
  };
}

/** Samples add up. Of other settings the one under the exact name counts, or else the last. */
function settingsFinder(options: SelectorInput['options']): (name: string) => Selection['settings'] {
  const rows = options.entries.map((row) => ({ ...row, matches: nameMatcher(row.pattern) }));
  return (name) => {
    const matching = rows.filter(({ matches }) => matches(name));
    const ranked = [...matching, ...matching.filter(({ pattern }) => pattern === name)];
    const last = <Key extends keyof EntrySettings>(key: Key) =>
      ranked.findLast((row) => row[key] !== undefined)?.[key];
    const receiver = last('receiver');
    return {
      timeoutMs: last('timeoutMs') ?? options.timeoutMs,
      unsafe: last('unsafe') ?? false,
      ...(receiver !== undefined && { receiver }),
      samples: matching.flatMap(({ samples }) => samples),
    };
  };
}
