import type { Entry } from '../../src/program/entry.js';
import type { Value } from '../../src/program/value.js';
import { EntryState } from '../../src/search/entry-state.js';

export function stateOf(entry: Entry, samples: Value[][] = []): EntryState {
  const settings = { timeoutMs: 1000, unsafe: false, samples };
  return new EntryState({ entry, role: 'fuzz', settings, skipped: null, hidden: false }, false, true);
}
