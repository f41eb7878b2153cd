import { expect, test } from 'vitest';
import { Obstacle } from '../../src/search/obstacle.js';
import { call } from '../mutate/slices.js';

const plain = call(0, 'f');
const asked = (count: number) =>
  Array.from({ length: count }, (_, at) => `napi_typeof ${at + 1} 0 3 `).join('\n');

test('the error of the call that got furthest stands against later ones', () => {
  const obstacle = new Obstacle();
  obstacle.note('the key is empty', plain, asked(1));
  obstacle.note('the database is closed', plain, asked(2));
  obstacle.note('the key is too long', plain, asked(1));
  obstacle.note('A string was expected', plain, asked(3));
  obstacle.note('coerced', call(0, 'f', { kind: 'oddity', name: 'throwsOnCoercion' }), asked(3));
  expect(obstacle.message).toBe('the database is closed');
});
