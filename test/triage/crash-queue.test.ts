import { expect, test } from 'vitest';
import type { Surface } from '../../src/program/program.js';
import type { Crash } from '../../src/protocol/crash.js';
import { CrashQueue } from '../../src/triage/crash-queue.js';
import type { Verdict } from '../../src/triage/verdict.js';
import { crashIn, programCalling, viewWith } from './imagined.js';

const openQueue = () => new CrashQueue(() => viewWith({ isFuzzed: (entry) => entry !== 'helper' }));

/** True if it was of a new sort. */
function file(queue: CrashQueue, entry: string, at: number | 'hang', surface: Surface = 'native'): boolean {
  const crash = crashIn(programCalling(entry), at === 'hang' ? { at: 0, limit: 'time' } : { at }, {
    surface,
  });
  const isNew = queue.isNew(crash);
  queue.add(crash);
  return isNew;
}

const note = (kind: string): Verdict => ({ type: 'note', kind, entry: 'f', message: '' });

/** How often a crash that keeps coming is examined, if each examination ends so. */
function attemptsWith(verdictOf: (crash: Crash) => Verdict): number {
  const queue = openQueue();
  let attempts = 0;
  for (let crashes = 0; crashes < 100; crashes++) {
    expect(file(queue, 'f', 1)).toBe(crashes === 0);
    const taken = queue.take(true);
    if (!taken) continue;
    attempts++;
    queue.close(taken, verdictOf(taken.crash));
  }
  return attempts;
}

test('holds one crash for each surface, entry and site, and none of an entry that only helps', () => {
  const queue = openQueue();
  const filed = [
    file(queue, 'f', 1),
    file(queue, 'f', 1),
    file(queue, 'f', 2),
    file(queue, 'g', 1),
    file(queue, 'f', 1, 'public'),
    file(queue, 'helper', 3),
  ];
  expect(filed).toEqual([true, false, true, true, true, false]);
  expect(queue.waiting).toHaveLength(4);
});

test('a crash that is understood is triaged once', () => {
  expect(attemptsWith((crash) => ({ type: 'fault', entry: 'f', ...crash }) as Verdict)).toBe(1);
  expect(attemptsWith(() => ({ type: 'duplicate', id: 'abc' }))).toBe(1);
  expect(attemptsWith(() => note('unsafe'))).toBe(1);
});

test.each<Verdict>([{ type: 'dismissed', reason: 'finishes in time' }, note('unconfirmed')])(
  'one that came to nothing is triaged again, but not each time (%#)',
  (verdict) => {
    expect(attemptsWith(() => verdict)).toBeGreaterThan(1);
    expect(attemptsWith(() => verdict)).toBeLessThan(20);
  },
);

test('takes the public surface first, then new causes, and hangs last and only when asked', () => {
  const queue = openQueue();
  file(queue, 'stuck', 'hang', 'public');
  file(queue, 'same cause', 1);
  file(queue, 'new cause', 2);
  file(queue, 'public', 1, 'public');
  const take = (withHangs: boolean) => queue.take(withHangs)?.entry;
  expect([take(true), take(true), take(false), take(false), take(true)]).toEqual([
    'public',
    'new cause',
    'same cause',
    undefined,
    'stuck',
  ]);
});

test('a crash whose trials were cut short waits again, behind the others', () => {
  const queue = openQueue();
  file(queue, 'f', 1);
  queue.putBack(queue.take(true)!);
  file(queue, 'g', 1);
  expect(queue.running.size).toBe(0);
  expect([queue.take(true), queue.take(true)]).toMatchObject([
    { entry: 'g' },
    { entry: 'f', wasCutShort: true },
  ]);
});

test('the first hang of an entry is owed a look until it is taken', () => {
  const queue = openQueue();
  for (const entry of ['f', 'g']) file(queue, entry, 'hang');
  file(queue, 'h', 1);
  queue.close(queue.takeOut(queue.firstHangs[0]), note('slow'));
  for (let more = 0; more < 100; more++) file(queue, 'f', 'hang');
  expect(queue.waiting.map(({ entry }) => entry)).toEqual(['g', 'h', 'f']);
  expect(queue.firstHangs.map(({ entry }) => entry)).toEqual(['g']);
});
