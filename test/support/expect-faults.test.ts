import { expect, test } from 'vitest';
import { finding } from '../report/results.js';
import { expectOneFindingEach } from './expect-faults.js';

const FAULTS = [{ entry: 'mask', kinds: ['segfault'] }];
const DUPLICATES = [{ entry: 'mask', kind: 'segfault', message: /protected/ }];
const found = (name: string, message = 'read at 0x0', group = 'one') =>
  finding('id', name, { kind: 'segfault', message, group, frames: [] });

test.each([
  ['the fault alone', [found('mask')]],
  ['the fault in its other form alone', [found('mask', 'protected')]],
  ['the fault and its stated duplicate', [found('mask'), found('mask', 'protected')]],
])('%s passes', (_, findings) => expectOneFindingEach(findings, FAULTS, DUPLICATES));

test.each([
  ['a missed fault', []],
  ['a finding of another entry', [found('mask'), found('other')]],
  ['a duplicate that is not stated', [found('mask'), found('mask')]],
  ['a stated duplicate twice', [found('mask'), found('mask', 'protected'), found('mask', 'protected')]],
  ['a second finding with another cause', [found('mask'), found('mask', 'protected', 'two')]],
])('%s fails', (_, findings) => {
  expect(() => expectOneFindingEach(findings, FAULTS, DUPLICATES)).toThrow();
});
