import { expect, test } from 'vitest';
import { Random } from '../../src/mutate/random.js';
import { Slicer } from '../../src/search/slicer.js';
import { SurfaceState } from '../../src/search/surface-state.js';
import { call, exported } from '../mutate/slices.js';
import { stateOf, strategiesOf } from './states.js';

test('a program that needs the GPU waits while its entry is fuzzed beside it', () => {
  const inspection = { entries: [exported('upload'), exported('size')], constants: [], classes: [] };
  const surface = new SurfaceState({ moduleSet: { surface: 'native' } }, {}, inspection, stateOf, []);
  surface.entries.get('upload').cuda.hasReached = true;
  const state = surface.entries.get('size');
  const [plain, onCard] = [{ steps: [call(0, 'size')] }, { steps: [call(0, 'upload'), call(1, 'size')] }];
  state.queued.push(onCard, plain);

  const slicer = new Slicer(
    { techniques: [], checks: [] },
    [],
    [],
    strategiesOf('queued', { none: { propose: () => [] } }),
    new Random(1),
  );
  const cut = (isOffCard = false) =>
    slicer.cut({ surface, state }, { count: 1, calls: 9, yields: false }, { isOffCard }).slice.fixed;
  expect([cut(true), cut(true), cut()]).toEqual([[plain], [], [onCard]]);
});
