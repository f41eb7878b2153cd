import { expect, test } from 'vitest';
import { StoredOwners } from '../../../src/search/corpus/stored-owners.js';

const [owning, idle, other] = [{ steps: [] }, { steps: [] }, { steps: [] }];

test('in a large binary, an owner that shows nothing stays stored until a second run shows nothing too', () => {
  const stored = new StoredOwners();
  stored.add([owning, idle], true);
  expect(stored.noteRun(owning, true)).toBe(false);
  expect(stored.noteRun(other, false)).toBe(false);
  expect(stored.noteRun(idle, false)).toBe(true);
  expect(stored.undecided.map((one) => one === idle)).toEqual([true]);
  expect(stored.noteRun(idle, false)).toBe(false);
  expect(stored.undecided).toEqual([]);
});

test('in a small one, a single run decides', () => {
  const stored = new StoredOwners();
  stored.add([idle], false);
  expect([stored.noteRun(idle, false), stored.undecided]).toEqual([false, []]);
});
