import { expect, test } from 'vitest';
import { refusalKey, withoutQuotedArguments } from '../../src/child/behaviour.js';
import { stringValue } from '../../src/program/value.js';
import { call } from '../mutate/slices.js';

test('an error is the same whichever argument it quotes, but not whichever option it names', () => {
  const keyFor = (name: string, option: string) =>
    refusalKey(withoutQuotedArguments(`Table "${name}" lacks "${option}"`, call(0, 'f', stringValue(name))));
  expect(keyFor('a', 'rows')).toBe(keyFor('key', 'rows'));
  expect(keyFor('a', 'rows')).not.toBe(keyFor('a', 'columns'));
});
