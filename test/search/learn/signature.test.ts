import { expect, test } from 'vitest';
import { decodeTrace } from '../../../src/protocol/trace.js';
import { signatureText } from '../../../src/search/learn/signature-text.js';
import { LearnedSignature } from '../../../src/search/learn/signature.js';
import type { Signature } from '../../../src/program/shape.js';
import { numberValue, stringValue, type Value } from '../../../src/program/value.js';
import { buffer, exported, ref, slot } from '../../mutate/slices.js';
import { TRACES } from '../../protocol/traces.js';

function learned(traces: string[], overloads: Signature[] = []): LearnedSignature {
  const signature = new LearnedSignature(exported('f'), overloads);
  for (const trace of traces) signature.noteTrace(decodeTrace(trace));
  return signature;
}

const accept = (signature: LearnedSignature, ...args: Value[]) =>
  signature.noteAccepted(args, ({ kind }) => (kind === 'ref' ? 'Db' : undefined));

test.each([
  [TRACES.options, '({ itemTotal?: uint32, layout?: { rowCount?: uint32 } })'],
  [TRACES.optionsRefused, '({ itemTotal?: uint32, layout?: { rowCount?: uint32 } })'],
  [TRACES.sevenTypes, '(string, Buffer, boolean, bigint, unknown[], unknown, uint32)'],
  [TRACES.sevenTypesRefused, '(string, Buffer)'],
  [TRACES.addonApi, '(number, number)'],
])('reads the signature of trace %#', (trace, text) => {
  expect(signatureText(learned([trace]).params)).toBe(text);
  expect(signatureText(learned([trace, trace]).params)).toBe(text);
});

test('a refused call points to the place that the addon stopped at', () => {
  const frontierOf = (trace: string) => learned([]).noteTrace(decodeTrace(trace));
  expect(frontierOf(TRACES.optionsRefused)).toEqual([0, 'layout', 'rowCount']);
  expect(frontierOf(TRACES.sevenTypesRefused)).toEqual([1]);
});

test('what an addon asks in order to word its error is no part of the signature', () => {
  const trace = 'napi_get_value_uint32 1 6 0 \nnapi_coerce_to_string 1 0 0 \n';
  expect(signatureText(learned([trace]).params)).toBe('(uint32)');
});

test('the arity is what was fetched, but not the six that node-addon-api always fetches', () => {
  expect(learned([TRACES.sevenTypesRefused]).arity).toBe(7);
  const signature = learned([TRACES.addonApi]);
  expect(signature.arity).toBeUndefined();
  accept(signature, numberValue(1), numberValue(2));
  expect(signature.arity).toBe(2);
});

test('without a trace, accepted calls give types, sizes and handles, and leave out what was not needed', () => {
  const signature = learned([]);
  accept(signature, ref(0), buffer(32), stringValue('a'));
  accept(signature, ref(0), buffer(32));
  expect(signatureText(signature.params)).toBe('(Db, TypedArray)');
  // A size counts as required once an error has named it.
  signature.mentioned.add(32);
  accept(signature, ref(0), buffer(32));
  expect(signatureText(signature.params)).toBe('(Db, TypedArray(32))');
});

test('a place that accepts anything stays unknown', () => {
  const signature = learned([]);
  const values: Value[] = [
    numberValue(1),
    stringValue('a'),
    buffer(1),
    ref(0),
    { kind: 'callback' },
    { kind: 'boolean', value: true },
    { kind: 'array', items: [] },
    { kind: 'bigint', value: '1' },
  ];
  for (const value of values) accept(signature, value);
  expect(signatureText(signature.params)).toBe('(unknown)');
});

test('declarations disagree only with a binary that takes none of their types', () => {
  const disagreement = (type: 'string' | 'number') => {
    const signature = learned([TRACES.addonApi], [{ params: [slot({ type }), slot({ type: 'number' })] }]);
    accept(signature, numberValue(1), numberValue(2));
    return signature.disagreement();
  };
  expect(disagreement('string')).toMatch(/argument 0.*string.*number/);
  expect(disagreement('number')).toBeUndefined();
});

test('an addon that reads every key it is given does not grow the signature without end', () => {
  const signature = learned([]);
  const sizeAfter = (from: number) => {
    for (let key = from; key < from + 1000; key++) {
      signature.noteRead([0, `key${key}`]);
      signature.noteRead([1, ...Array<string>(key % 100).fill('next')]);
      signature.noteRead([key]);
    }
    return JSON.stringify(signature.params).length;
  };
  expect(sizeAfter(0)).toBe(sizeAfter(1000));
});

test('a type that an earlier build asked for gives way to what this one asks', () => {
  const signature = new LearnedSignature({ name: 'f', kind: 'function', module: 0, native: true }, []);
  signature.restore([{ shapes: [{ type: 'string' }] }]);
  expect(signature.params).toMatchObject([{ shapes: [{ type: 'string' }] }]);
  signature.noteTrace([{ call: 'napi_get_value_int32', status: 0, place: [0] }]);
  for (const slots of [signature.params, signature.kept])
    expect(slots).toMatchObject([{ shapes: [{ type: 'number' }] }]);
});
