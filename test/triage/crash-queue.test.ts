import { expect, test } from 'vitest';
import type { Arena } from '../../src/search/surface-state.js';
import { Docket } from '../../src/triage/crash-queue.js';
import type { Suspect, Verdict } from '../../src/triage/verdict.js';

function file(docket: Docket, entry: string, site: string, surface = 'native'): boolean {
  const death = { limit: site === 'hang' ? 'time' : undefined };
  const suspect = { program: { steps: [] }, failure: { death, diagnosis: { site, cause: site } } };
  return docket.add({ surface } as Arena, suspect as unknown as Suspect, entry, site);
}

const note = (kind: string): Verdict => ({ type: 'note', kind, entry: 'f', message: '' });

/** How often a death that keeps coming is examined, if each examination ends so. */
function hearingsWith(verdictOf: (suspect: Suspect) => Verdict): number {
  const docket = new Docket();
  let hearings = 0;
  for (let deaths = 0; deaths < 100; deaths++) {
    expect(file(docket, 'f', 'a')).toBe(deaths === 0);
    const heard = docket.take(true);
    if (!heard) continue;
    hearings++;
    docket.close(heard, verdictOf(heard.suspect));
  }
  return hearings;
}

test('holds one death for each surface, entry and site', () => {
  const docket = new Docket();
  const filed = [
    file(docket, 'f', 'a'),
    file(docket, 'f', 'a'),
    file(docket, 'f', 'b'),
    file(docket, 'g', 'a'),
    file(docket, 'f', 'a', 'public'),
  ];
  expect(filed).toEqual([true, false, true, true, true]);
  expect(docket.waiting).toHaveLength(4);
});

test('a death that is understood is heard once', () => {
  expect(hearingsWith((suspect) => ({ type: 'fault', entry: 'f', ...suspect }) as Verdict)).toBe(1);
  expect(hearingsWith(() => note('unsafe'))).toBe(1);
});

test.each([undefined, note('unconfirmed')])(
  'one that came to nothing is heard again, but not each time (%#)',
  (verdict) => {
    expect(hearingsWith(() => verdict)).toBeGreaterThan(1);
    expect(hearingsWith(() => verdict)).toBeLessThan(20);
  },
);

test('takes the public surface first, then new causes, and hangs last and only when asked', () => {
  const docket = new Docket();
  file(docket, 'stuck', 'hang', 'public');
  file(docket, 'same cause', 'a');
  file(docket, 'new cause', 'b');
  file(docket, 'public', 'a', 'public');
  const take = (withHangs: boolean) => {
    const heard = docket.take(withHangs);
    return heard && [heard.entry, heard.isFirstOfCause];
  };
  expect([take(true), take(true), take(false), take(false), take(true)]).toEqual([
    ['public', true],
    ['new cause', true],
    ['same cause', false],
    undefined,
    ['stuck', true],
  ]);
});
