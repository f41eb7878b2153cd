import { expect, test } from 'vitest';
import type { SurfaceState } from '../../src/search/surface-state.js';
import { CrashQueue } from '../../src/triage/crash-queue.js';
import type { Crash, Verdict } from '../../src/triage/verdict.js';

function file(queue: CrashQueue, entry: string, site: string, surface = 'native'): boolean {
  const exit = { limit: site === 'hang' ? 'time' : undefined };
  const crash = { program: { steps: [] }, outcome: { exit, diagnosis: { site, cause: site } } };
  return queue.add({ surface } as SurfaceState, crash as unknown as Crash, entry, site);
}

const note = (kind: string): Verdict => ({ type: 'note', kind, entry: 'f', message: '' });

/** How often a crash that keeps coming is examined, if each examination ends so. */
function attemptsWith(verdictOf: (crash: Crash) => Verdict): number {
  const queue = new CrashQueue();
  let attempts = 0;
  for (let crashes = 0; crashes < 100; crashes++) {
    expect(file(queue, 'f', 'a')).toBe(crashes === 0);
    const taken = queue.take(true);
    if (!taken) continue;
    attempts++;
    queue.close(taken, verdictOf(taken.crash));
  }
  return attempts;
}

test('holds one crash for each surface, entry and site', () => {
  const queue = new CrashQueue();
  const filed = [
    file(queue, 'f', 'a'),
    file(queue, 'f', 'a'),
    file(queue, 'f', 'b'),
    file(queue, 'g', 'a'),
    file(queue, 'f', 'a', 'public'),
  ];
  expect(filed).toEqual([true, false, true, true, true]);
  expect(queue.waiting).toHaveLength(4);
});

test('a crash that is understood is triaged once', () => {
  expect(attemptsWith((crash) => ({ type: 'fault', entry: 'f', ...crash }) as Verdict)).toBe(1);
  expect(attemptsWith(() => note('unsafe'))).toBe(1);
});

test.each([undefined, note('unconfirmed')])(
  'one that came to nothing is triaged again, but not each time (%#)',
  (verdict) => {
    expect(attemptsWith(() => verdict)).toBeGreaterThan(1);
    expect(attemptsWith(() => verdict)).toBeLessThan(20);
  },
);

test('takes the public surface first, then new causes, and hangs last and only when asked', () => {
  const queue = new CrashQueue();
  file(queue, 'stuck', 'hang', 'public');
  file(queue, 'same cause', 'a');
  file(queue, 'new cause', 'b');
  file(queue, 'public', 'a', 'public');
  const take = (withHangs: boolean) => {
    const taken = queue.take(withHangs);
    return taken && [taken.entry, taken.isFirstOfCause];
  };
  expect([take(true), take(true), take(false), take(false), take(true)]).toEqual([
    ['public', true],
    ['new cause', true],
    ['same cause', false],
    undefined,
    ['stuck', true],
  ]);
});
