import { expect, test } from 'vitest';
import { describeValue } from '../../src/program/describe.js';

test.each<[unknown, object]>([
  [-0, { kind: 'number', value: '-0' }],
  [NaN, { kind: 'number', value: 'NaN' }],
  [2n ** 64n, { kind: 'bigint', value: '18446744073709551616' }],
  ['\ud800', { kind: 'string', value: '\ud800' }],
  [() => 1, { kind: 'callback' }],
  [Buffer.from('abc').subarray(1), { kind: 'bytes', view: 'Buffer', length: 2, fill: '6263' }],
  [Buffer.alloc(1000, 7), { kind: 'bytes', view: 'Buffer', length: 1000, fill: '07' }],
  [new Float64Array(3), { kind: 'bytes', view: 'Float64Array', length: 3, fill: '' }],
  [new SharedArrayBuffer(2), { kind: 'bytes', view: 'ArrayBuffer', length: 2, fill: '', backing: 'shared' }],
  [new Array(1), { kind: 'array', items: [{ kind: 'undefined' }] }],
  [{ a: null }, { kind: 'object', fields: [{ key: 'a', value: { kind: 'null' } }] }],
])('describes case %#', (value, expected) => {
  expect(JSON.parse(JSON.stringify(describeValue(value)))).toEqual(expected);
});

test('refuses what data cannot hold, and says where it is', () => {
  const circular: unknown[] = [];
  circular.push(circular);
  expect(() => describeValue({ a: [new Map()] }, 'f')).toThrow(/^f\.a\[0\] is an instance of Map.*factory/);
  expect(() => describeValue(circular, 'f')).toThrow('f[0] is circular');
  expect(() => describeValue(Symbol('s'))).toThrow('a symbol');
  expect(() => describeValue(Object.defineProperty({}, 'a', { get: () => 1 }))).toThrow('an accessor');
});
