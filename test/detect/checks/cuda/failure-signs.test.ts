import { expect, test } from 'vitest';
import { showsFailure } from '../../../../src/detect/checks/cuda/failure-signs.js';

const shows = (result: unknown, ...args: unknown[]) => showsFailure({ threw: false, result, args }, [9]);

test.each([
  [9],
  [-1],
  [9n],
  [NaN],
  [false],
  [null],
  ['cudaErrorInvalidConfiguration'],
  [new Error('no')],
  [{ status: 3 }],
  [{ ok: false }],
  [{ launch: { outcome: 9 } }],
  [['data', 9]],
])('%o tells the caller', (result) => expect(shows(result)).toBe(true));

test.each([[undefined], [0], [true], [0.5], ['done'], [{ status: 0, rows: 4 }], [new Float32Array(4)]])(
  '%o does not',
  (result) => expect(shows(result)).toBe(false),
);

test('a throw tells, and so does a status that comes out through an argument', () => {
  expect(showsFailure({ threw: true, result: undefined }, [9])).toBe(true);
  expect(shows(undefined, [9])).toBe(true);
  expect(shows(undefined, Int32Array.of(9))).toBe(true);
  expect(shows(undefined, 9, Buffer.of(9))).toBe(false);
});

test('no getter or trap runs', () => {
  const fail = () => expect.unreachable();
  const getter = Object.defineProperty({}, 'status', { get: fail, enumerable: true });
  expect(shows(getter, new Proxy({}, { ownKeys: fail, getOwnPropertyDescriptor: fail }))).toBe(false);
});
