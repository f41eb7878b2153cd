import { expect, test } from 'vitest';
import { stringValue, type Value } from '../../src/program/value.js';
import type { SurfaceState } from '../../src/search/surface-state.js';
import type { TargetState } from '../../src/search/target-state.js';
import { WiringTests } from '../../src/search/wiring.js';
import type { Target } from '../../src/target/target.js';
import { call, exported } from '../mutate/slices.js';
import { stateOf } from './states.js';

/** The entry that is to be tested, after every call of it has overflowed the stack. */
function testedAfterOverflow(name: string, ...args: Value[]) {
  const state = Object.assign(stateOf(exported(name, { native: false })), { calls: 100 });
  const refusal = 'Maximum call stack size exceeded';
  state.seeds.add(
    { steps: [], handles: [], call: call(0, name, ...args), accepted: false, weight: 1, refusal },
    1,
    [1],
    false,
  );
  const tests = new WiringTests({ surfaces: [], declared: [] } as unknown as TargetState, {} as Target);
  tests.noteSlice({} as SurfaceState, state);
  return tests.take()?.entry;
}

test('endless recursion is tested whatever words its name and arguments hold', () => {
  expect(testedAfterOverflow('proxyFetch')).toBe('proxyFetch');
  expect(testedAfterOverflow('price', stringValue('commodity'))).toBe('price');
});

test.each<Value>([
  { kind: 'oddity', name: 'cyclic' },
  { kind: 'array', items: [{ kind: 'proxy', target: { kind: 'object', fields: [] } }] },
])('an overflow on a value that may be endless shows nothing: $kind', (value) => {
  expect(testedAfterOverflow('walk', value)).toBeUndefined();
});
