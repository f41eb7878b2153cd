import { expect, test } from 'vitest';
import { Random } from '../../../src/mutate/random.js';
import { learnFromMessages } from '../../../src/search/learn-from.js';
import { SurfaceState } from '../../../src/search/surface-state.js';
import { call, exported } from '../../mutate/slices.js';
import { stateOf } from '../states.js';

/** The call that is kept of one that was accepted with these arguments. */
function keptOf(args, told) {
  const inspection = { entries: [exported('open')], classes: [], constants: [] };
  const surface = new SurfaceState({ moduleSet: { surface: 'native' } }, {}, inspection, stateOf, []);
  const state = surface.entries.get('open');
  const focus = call(0, 'open', ...args);
  const lists = { reads: [], products: [], members: [], harvest: [] };
  learnFromMessages(
    { random: new Random(1), strategies: { onAccepted() {} } },
    [{ type: 'observation', index: 0, keys: [9], ...lists, ...told }],
    () => ({ surface, state, params: [], programAt: () => ({ program: { steps: [focus] }, focus }) }),
  );
  return state.seeds.accepted[0].call;
}

const CALLBACK = { kind: 'callback' };

test('a call that answered its callback later is waited for from then on', () => {
  expect(keptOf([CALLBACK], { answeredLate: true })).toMatchObject({
    args: [{ kind: 'done' }],
    wait: 'callback',
  });
});

test.each([
  ['answered at once', [CALLBACK], {}],
  ['has two callbacks', [CALLBACK, CALLBACK], { answeredLate: true }],
  ['has a callback that throws', [{ ...CALLBACK, result: 'throw' }], { answeredLate: true }],
  ['returns an object', [CALLBACK], { answeredLate: true, products: [{ path: [], type: 'Db', bases: [] }] }],
])('one that %s is kept as it was', (_, args, told) => {
  expect(keptOf(args, told).args).toEqual(args);
});
