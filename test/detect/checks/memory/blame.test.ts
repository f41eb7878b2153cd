import { expect, test } from 'vitest';
import { mayHoldAddress, mayHoldHandle } from '../../../../src/detect/checks/leaks/blame.js';

const runIn = (folder: string, more = '') => [
  { entry: 'watch', threw: false, result: { path: `${folder}/data${more}` }, args: [], folder },
];

test('a path of ours in a result may be a handle, and holds no address', () => {
  const [first, second] = [runIn('/scratch/repro-aB3'), runIn('/scratch/repro-x7Q')];
  expect(mayHoldHandle(first, second, first[0])).toBe(true);
  expect(mayHoldAddress(first, second)).toBe(false);
  expect(mayHoldAddress(runIn('/scratch/repro-aB3', '@55e0'), runIn('/scratch/repro-x7Q', '@56a8'))).toBe(
    true,
  );
});
