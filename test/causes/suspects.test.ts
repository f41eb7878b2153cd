import { expect, test } from 'vitest';
import type { Slot } from '../../src/program/shape.js';
import { numberValue, stringValue, type Value } from '../../src/program/value.js';
import { isNamedForAnother, passesSuspect } from '../../src/triage/experiments/suspect-objects.js';
import { narrowed } from '../../src/triage/experiments/suspects.js';

const options: Slot = {
  shapes: [
    {
      type: 'object',
      fields: [
        { name: 'filename', shapes: [{ type: 'string' }] },
        { name: 'code', shapes: [{ type: 'string' }] },
      ],
    },
  ],
};
const object = (fields: Record<string, Value>): Value => ({
  kind: 'object',
  fields: Object.entries(fields).map(([key, value]) => ({ key, value })),
});
const pathsIn = (given: Value) => narrowed({ path: [0], slot: options }, given, true).map(({ path }) => path);

test('a trial changes only the field that is missing or wrong, so that the document stays', () => {
  const code = stringValue('a { b: c }');
  expect(pathsIn(object({ code }))).toEqual([[0, 'filename']]);
  expect(pathsIn(object({ code, filename: numberValue(1) }))).toEqual([[0, 'filename']]);
  expect(pathsIn(numberValue(1))).toEqual([[0]]);
});

test('the right items of an array stay', () => {
  const slot: Slot = { shapes: [{ type: 'array', element: { shapes: [{ type: 'number' }] } }] };
  const [suspect] = narrowed(
    { path: [0], slot },
    { kind: 'array', items: [numberValue(7), stringValue('')] },
    true,
  );
  expect(suspect?.repair).toEqual({ kind: 'array', items: [numberValue(7), numberValue(0)] });
});

test.each([
  ['store_open', 'batch_init', true],
  ['store_init', 'batch_init', true],
  ['store_open', 'store_init', false],
  ['open', 'batch_init', false],
  ['store_add_batch', 'batch_init', false],
])('%s is named for another type than that of %s: %s', (entry, type, expected) => {
  expect(isNamedForAnother(entry, type, ['store_init', 'batch_init'])).toBe(expected);
});

test('a foreign object is suspected by name in a call that has no trace', () => {
  const call = (id: number, entry: string, args: object[] = []) => ({ op: 'call', id, entry, args });
  const knowledge = {
    entry: () => undefined,
    handleTypes: () => ['store_init', 'cursor_init'],
    handlesOf: (steps: { id: number; entry: string }[]) =>
      steps.flatMap(({ id, entry }) => (entry.endsWith('_init') ? { id, type: entry } : [])),
  };
  const suspects = (entry: string) => {
    const steps = [call(0, 'store_init'), call(1, entry, [{ kind: 'ref', id: 0 }]), call(2, 'store_init')];
    return passesSuspect({ program: { steps }, outcome: { run: { entry } } } as never, knowledge as never);
  };
  expect(['cursor_end', 'cursor_init', 'store_end', 'end'].filter(suspects)).toEqual(['cursor_end']);
});
