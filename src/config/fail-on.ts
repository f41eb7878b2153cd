import { KINDS } from '../report/kinds.js';
import { nearNames } from '../support/near-names.js';
import type { Form } from './forms.js';

/** Any other word would match no finding, and keep a nightly job green for ever. */
const KNOWN = ['public', 'documented', ...Object.keys(KINDS)];

export const failure: Form<string> = {
  accepts:
    'public, documented, or one kind of finding such as segfault (leave the option out to fail on all)',
  parse: (value) => KNOWN.find((known) => known === value),
  suggest: (value) =>
    typeof value === 'string' && !KNOWN.includes(value) ? nearNames(value, KNOWN)[0] : undefined,
};
