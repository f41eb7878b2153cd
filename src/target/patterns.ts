import picomatch from 'picomatch';
import { nearNames } from '../support/near-names.js';
import { UsageError } from '../support/usage-error.js';
import type { SelectionOptions } from './selection-options.js';

type Filters = Pick<SelectionOptions, 'only' | 'skip' | 'entries' | 'config'>;

const flatten = (text: string) => text.replace(/[/\\\n\r]/g, '\u2215');
const globOf = (pattern: string) => `_${flatten(pattern).replace(/[()[\]|+$^"]/g, '\\$&')}`;
const GLOB_OPTIONS = { dot: true, noextglob: true, nonegate: true, windows: false };

/** Names are no paths: `*` passes every character, and the brackets of `(module)` or `[Symbol.iterator]` are text. */
export function nameMatcher(pattern: string): (name: string) => boolean {
  const matches = picomatch(globOf(pattern), GLOB_OPTIONS);
  return (name) => name === pattern || matches(`_${flatten(name)}`);
}

/** The source of a regular expression for the same names with `_` before them, for a process without picomatch. */
export const namePattern = (pattern: string): string =>
  picomatch.makeRe(globOf(pattern), GLOB_OPTIONS).source;

export function anyMatcher(patterns: string[]): (name: string) => boolean {
  const matchers = patterns.map(nameMatcher);
  return (name) => matchers.some((matches) => matches(name));
}

/** A message for each pattern, of the filters or the config file, that matches none of `names`. */
export function unmatchedPatterns(options: Filters, names: string[]): string[] {
  return unmatched(options, names).map(({ message }) => message);
}

/**
 * For the start of a run: refuses a pattern that matches nothing, and filters that leave nothing. A pattern for
 * the members of an unknown class passes, since a call may yet return one: see `unmatchedPatterns` at the end.
 */
export function checkPatterns(options: Filters, names: string[]): void {
  const owners = names.flatMap((name) => (name.includes('#') ? name.split('#', 1) : []));
  const mayAppear = (pattern: string) => {
    const [owner = '', member] = pattern.split('#');
    return member !== undefined && (/[*?]/.test(owner) || !owners.includes(owner));
  };
  const wrong = unmatched(options, names).filter(({ pattern }) => !mayAppear(pattern));
  if (wrong.length > 0) throw new UsageError(wrong.map(({ message }) => message).join('\n'));

  const [isChosen, isSkipped] = [anyMatcher(options.only), anyMatcher(options.skip)];
  const callable = names.filter((name) => !isSkipped(name));
  const left =
    options.only.length === 0 || options.only.some(mayAppear) ? callable : callable.filter(isChosen);
  if (names.length > 0 && left.length === 0)
    throw new UsageError(
      `--skip leaves ${options.only.length > 0 ? 'none of the entries of --only' : 'no entry'} to call.`,
    );
}

function unmatched(options: Filters, names: string[]): { pattern: string; message: string }[] {
  const file = options.config?.file ?? 'the config file';
  const uses = [
    ...options.only.map((pattern) => ({ place: '--only', pattern })),
    ...options.skip.map((pattern) => ({ place: '--skip', pattern })),
    ...options.entries.map(({ pattern, deprecated }) => ({
      place: `${file}: ${deprecated ? 'deprecated' : 'entries'}`,
      pattern,
    })),
  ];
  return uses
    .filter(({ pattern }) => !names.some(nameMatcher(pattern)))
    .map(({ place, pattern }) => {
      const near = nearNames(pattern, names).map((name) => `'${name}'`);
      const fix =
        near.length > 0 ? `Did you mean ${near.join(' or ')}?` : '`binding-fuzz list` shows their names.';
      return { pattern, message: `${place}: '${pattern}' matches no entry. ${fix}` };
    });
}
