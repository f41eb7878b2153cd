import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Advice } from '../../src/mutate/slice.js';
import { adviceIn } from '../../src/mutate/advice.js';

const advise = (message: string) =>
  adviceIn(message, ['key', 'nonce', 'options'], new Map([['NONCE_BYTES', 24]]));

test.each<[string, Partial<Advice>]>([
  // C
  ['header must be 37 bytes', { families: ['bytes'], numbers: [37] }],
  ['nonce must be NONCE_BYTES bytes long', { position: 1, families: ['bytes'], numbers: [24] }],
  [
    'expected one of nearest, bilinear, mitchell',
    { families: ['string'], words: ['nearest', 'bilinear', 'mitchell'] },
  ],
  ['level must be between -1 and 9', { families: ['number'], numbers: [-1, 9] }],
  // node-addon-api and NAN
  ['A string was expected', { families: ['string'] }],
  ['A boolean was expected', { families: ['boolean'] }],
  ['Second argument must be a function', { position: 1, families: ['function'] }],
  ['Expected three arguments', { numbers: [3] }],
  // napi-rs
  ['Failed to convert napi value String into rust type `u32`', { families: ['number'] }],
  ['Failed to convert JavaScript value `Number 1 ` into rust type `String`', { families: ['string'] }],
  ['Missing field `rowCount`', { families: ['object'], words: ['rowCount'] }],
  // JavaScript wrappers
  [
    'The "key" argument must be an instance of Buffer. Received type number (5)',
    { position: 0, families: ['bytes'] },
  ],
  [
    "options.mode must be 'fast' or 'best'",
    { position: 2, families: ['object'], words: ['mode', 'fast', 'best'] },
  ],
  ['Expected a Profile', { families: ['handle'] }],
  ['width is required', { words: ['width'] }],
])('%s', (message, { position, ...lists }) => {
  const advice = advise(message);
  expect(advice.position).toBe(position);
  for (const [name, items] of Object.entries(lists))
    expect(advice[name as keyof typeof lists]).toEqual(expect.arrayContaining<unknown>(items));
});

test.each([
  'Expected a string, got number 12',
  'The "name" argument must be of type string. Received type number (12)',
  'Failed to convert JavaScript value `Number 12 ` into rust type `String`',
])('what was given is not what is wanted: %s', (message) => {
  const { families, numbers } = advise(message);
  expect(families).not.toContain('number');
  expect(numbers).toEqual([]);
});

test('any message gives advice that a slice can hold', () => {
  const pieces = fc.oneof(
    fc.string(),
    fc.constantFrom('must be ', 'one of ', '"', ', ', '9'.repeat(400), ' is missing'),
  );
  const property = fc.property(fc.array(pieces), (parts) => {
    const { numbers, words } = advise(parts.join(''));
    expect(numbers.every(Number.isFinite) && words.every((word) => typeof word === 'string')).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
