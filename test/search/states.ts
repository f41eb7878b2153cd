import type { Seed } from '../../src/mutate/slice.js';
import type { Entry } from '../../src/program/entry.js';
import type { Program } from '../../src/program/program.js';
import { printExcerpt } from '../../src/program/script.js';
import type { Value } from '../../src/program/value.js';
import { Earnings } from '../../src/search/earnings.js';
import type { Strategy } from '../../src/search/seeds/strategy.js';
import { Strategies, type StrategyRow } from '../../src/search/strategies.js';
import { EntryState } from '../../src/search/entry-state.js';
import { call, ref } from '../mutate/slices.js';

export function stateOf(entry: Entry, samples: Value[][] = []): EntryState {
  const settings = { timeoutMs: 1000, unsafe: false, samples };
  return new EntryState({ entry, role: 'fuzz', settings, skipped: null, hidden: false }, false, true);
}

export const oneLine = (program: Program) => printExcerpt(program).replace(/\s+/g, ' ');

export const onDb = (name: string, ...args: Value[]): Seed => ({
  steps: [call(0, 'open')],
  handles: [{ id: 0, type: 'Db' }],
  call: call(1, name, ref(0), ...args),
  accepted: true,
  weight: 1,
});

/** One strategy for each name, all at the same pace. */
export const strategiesOf = (pace: StrategyRow[1], strategies: Record<string, Strategy>) =>
  new Strategies(
    Object.entries(strategies).map(([name, strategy]) => [name, pace, strategy]),
    new Earnings(),
  );
