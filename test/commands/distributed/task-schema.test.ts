// A worker must run the very programs that the supervisor rebuilds from the same slice.
import { expect, test } from 'vitest';
import { taskSchema } from '../../../src/commands/distributed/task-schema.js';
import type { Advice, Seed } from '../../../src/mutate/slice.js';
import { call, exported, laneFor, loopOf, sliceFor, SLICES, throughJson } from '../../mutate/slices.js';

const advice: Required<Advice> = {
  position: 0,
  families: ['array'],
  generator: true,
  elements: 'string',
  numbers: [2],
  words: ['rows'],
};
const refused: Seed = {
  steps: [],
  handles: [],
  call: call(0, 'run'),
  accepted: false,
  weight: 1,
  refusal: 'expected 2 rows',
  advice,
  frontier: [0, 'rows'],
};
const slices = { ...SLICES, 'a refusal with advice': sliceFor({ entry: exported('run') }, [refused]) };

test.each(Object.entries(slices))('the slice of %s crosses the queue unchanged', (_, slice) => {
  const task = throughJson({
    surface: 'native',
    callMs: 250,
    reuse: true,
    job: { type: 'slice', names: ['run'], slice },
  });
  expect(taskSchema.parse(task)).toEqual(task);
});

test('a loop crosses the queue unchanged', () => {
  const loop = loopOf([laneFor(exported('run'), [refused])], {
    constants: [['ROWS', 2]],
    prologue: [call(0, 'init')],
  });
  const task = throughJson({
    surface: 'native',
    callMs: 250,
    reuse: true,
    job: { type: 'loop', names: ['run'], loop },
  });
  expect(taskSchema.parse(task)).toEqual(task);
});
