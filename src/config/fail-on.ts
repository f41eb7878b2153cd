import { KINDS } from '../report/kinds.js';
import type { Form } from './forms.js';

/** The set of kinds is open. These are here only so that a slip does not keep a nightly job green for ever. */
const KNOWN = ['public', ...Object.keys(KINDS)];

/** They would pass for kinds, and match no finding. */
const NOT_KINDS = ['all', 'any', 'new', 'none', 'native', 'native-only', 'crash', 'true', 'false'];

/** Stricter than `nearNames`, since two real kinds may be much alike: they differ in two adjacent letters at most. */
function isSlip(typed: string, known: string): boolean {
  const shorter = Math.min(typed.length, known.length);
  let [start, end] = [0, 0];
  while (start < shorter && typed[start] === known[start]) start++;
  while (start + end < shorter && typed.at(-1 - end) === known.at(-1 - end)) end++;
  return Math.max(typed.length, known.length) - start - end <= 2;
}

function meant(value: unknown): string | undefined {
  if (typeof value !== 'string' || KNOWN.includes(value)) return undefined;
  const letters = (name: string) => name.toLowerCase().replace(/[^a-z0-9]/g, '');
  return KNOWN.find((known) => isSlip(letters(value), letters(known)));
}

export const failure: Form<string> = {
  accepts: 'public, or one kind of finding such as segfault (leave the option out to fail on all)',
  parse(value) {
    const wellFormed = typeof value === 'string' && /^[a-z][a-z0-9-]*$/.test(value);
    return wellFormed && !NOT_KINDS.includes(value) && !meant(value) ? value : undefined;
  },
  suggest: meant,
};
