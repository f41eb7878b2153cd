import fc from 'fast-check';
import { ODDITY_NAMES } from '../../src/program/oddities.js';
import type { Program, Step } from '../../src/program/program.js';
import { numberValue, VIEWS, type Value } from '../../src/program/value.js';
import { call, ref } from '../mutate/slices.js';

const maybe = <Item>(arbitrary: fc.Arbitrary<Item>) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const kind = <Kind extends Value['kind']>(name: Kind) => fc.constant(name);
const hex = fc.uint8Array({ maxLength: 6 }).map((bytes) => Buffer.from(bytes).toString('hex'));

/** Any UTF-16, and what means something in a script. */
export const texts = fc.string({
  maxLength: 5,
  unit: fc.oneof(
    fc.nat(0xffff).map((unit) => String.fromCharCode(unit)),
    fc.constantFrom(...'\'"`\\\n\0\x7f\u2028\ud800(0a', '${', '*/', '__proto__', 'await ', 'once('),
  ),
});

const nearPowers = fc
  .tuple(fc.nat(70), fc.integer({ min: -2, max: 2 }), fc.constantFrom(1, -1))
  .map(([power, rest, sign]) => sign * (2 ** power + rest));

const leaves = fc.oneof(
  fc.constantFrom<Value>({ kind: 'undefined' }, { kind: 'null' }, ref(0), ref(0, 'part'), ref(1)),
  fc.record({ kind: kind('boolean'), value: fc.boolean() }),
  fc.oneof(fc.double(), nearPowers).map(numberValue),
  fc.record({ kind: kind('bigint'), value: fc.bigInt().map(String) }),
  fc.record({ kind: kind('string'), value: texts, repeat: maybe(fc.nat(3)) }),
  fc.record({ kind: kind('path'), name: fc.constantFrom('data', 'a.bin'), content: maybe(hex) }),
  fc.record({ kind: kind('oddity'), name: fc.constantFrom(...ODDITY_NAMES) }),
  fc.record({
    kind: kind('forged'),
    prototype: fc.constant<Value>({ kind: 'export', module: 0, path: ['Db', 'prototype'] }),
  }),
  {
    weight: 3,
    arbitrary: fc.record({
      kind: kind('bytes'),
      view: fc.constantFrom(...VIEWS),
      length: fc.nat(5),
      fill: hex,
      offset: maybe(fc.nat(3)),
      backing: maybe(fc.constantFrom('shared', 'detached', 'resizable')),
    }),
  },
) as fc.Arbitrary<Value>;

const innerSteps = fc.array(
  fc.oneof(
    fc.constant<Step>({ op: 'resize', target: 1, bytes: 2 }),
    leaves.map((arg) => call(-1, 'inner', arg)),
  ),
  { minLength: 1, maxLength: 2 },
);

/** May refer to result 0, a handle, and result 1, a resizable buffer. */
function values(depth: number): fc.Arbitrary<Value> {
  if (depth === 0) return leaves;
  const part = values(depth - 1);
  const array = fc.record({ kind: kind('array'), items: fc.array(part, { maxLength: 3 }) });
  const field = fc.oneof(
    fc.record({ key: texts, value: part }),
    fc.record({ key: texts, value: leaves, getter: fc.oneof(innerSteps, fc.constant('throw' as const)) }),
  );
  const object = fc.record({ kind: kind('object'), fields: fc.array(field, { maxLength: 3 }) });
  return fc.oneof(
    { weight: 4, arbitrary: leaves },
    array,
    object,
    fc.record({ kind: kind('proxy'), target: fc.oneof(array, object) }),
    fc.record({
      kind: kind('callback'),
      steps: maybe(innerSteps),
      result: maybe(fc.oneof(leaves, fc.constant('throw' as const))),
    }),
  );
}

export const programs: fc.Arbitrary<Program> = fc
  .tuple(texts, fc.array(values(2), { minLength: 1, maxLength: 4 }), maybe(fc.constant(2)))
  .map(([name, args, repeat]) => ({
    steps: [
      call(0, 'open'),
      {
        op: 'let',
        id: 1,
        value: { kind: 'bytes', view: 'Uint8Array', length: 4, fill: '07', backing: 'resizable' },
      },
      call(2, `f${name}`, ...args),
    ],
    repeat,
  }));
