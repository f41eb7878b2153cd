import { expect, test, vi } from 'vitest';
import { ExecutorReproducer } from '../../src/executor/reproducer.js';
import { programOf } from '../../src/mutate/slice.js';
import { numberValue } from '../../src/program/value.js';
import { ChecksStage } from '../../src/search/stages/checks.js';
import { SurfaceState } from '../../src/search/surface-state.js';
import { call, exported } from '../mutate/slices.js';
import { stateOf } from './states.js';

test('entries that crash in every check do not keep the others from their first', async () => {
  const names = Array.from({ length: 18 }, (_, at) => (at < 6 ? `broken${at}` : `sound${at}`));
  const inspection = { entries: names.map((name) => exported(name)), constants: [], classes: [] };
  const surface = new SurfaceState({ moduleSet: { surface: 'native' } }, {}, inspection, stateOf, []);
  for (const [name, state] of surface.entries)
    state.unchecked = [1, 2].map((size) => ({
      steps: [],
      handles: [],
      call: call(0, name, numberValue(size)),
      accepted: true,
      weight: 1,
    }));

  const ran: string[] = [];
  vi.spyOn(ExecutorReproducer.prototype, 'runFor').mockImplementation(async (programs) => {
    const entries = programs.map(({ steps }) => steps[0].entry);
    const died = entries.findIndex((name) => name.startsWith('broken'));
    const run = { index: died < 0 ? programs.length - 1 : died, messages: [], milliseconds: 10 };
    ran.push(...entries.slice(0, run.index + 1));
    return died < 0 ? { type: 'ok', run } : { type: 'crash', run, exit: {}, diagnosis: {} };
  });
  const stage = new ChecksStage({
    session: { executorConfig: { checks: [{ programsFor: (seed) => [programOf(seed)] }] } },
    target: { surfaces: [surface] },
    budget: { limitWithin: (ms) => ms, costOf: ({ run }) => run.milliseconds, hasDeadline: true },
    isNewCrash: () => false,
  });

  for (let job = 0; job < 10; job++) await stage.run({});
  expect([...new Set(ran)].sort()).toEqual(names.toSorted());
  while (await stage.finish({}));
  expect(names.map((name) => ran.filter((one) => one === name).length)).toEqual(names.map(() => 4));
});
