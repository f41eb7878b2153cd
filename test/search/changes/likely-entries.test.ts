import { expect, test } from 'vitest';
import { rankByNames } from '../../../src/search/changes/likely-entries.js';

const NAMES = ['version', 'parse', 'parseAll', 'parse2', 'Reader#next', 'Cursor#next', 'Cursor#close'];
const SOURCE = `
  exports.Set("version", Napi::Function::New(env, Release));
  DefineClass(env, "Cursor", {InstanceMethod("next",
                                             &Cursor::Step), InstanceMethod("close", &Cursor::Shut)});`;

function order(...symbols: string[]) {
  const rankOf = rankByNames(
    symbols.map((symbol, at) => ({ symbol, distance: at + 1 })),
    [SOURCE],
  );
  const rank = (name: string) => {
    const [key, owner] = name.split('#').reverse();
    return rankOf({ name, key, owner, kind: 'function', module: 0, native: true });
  };
  return NAMES.filter((name) => rank(name) < Infinity).sort((one, other) => rank(one) - rank(other));
}

test.each([
  [['parse_all.cold'], ['parseAll', 'parse']],
  [
    ['helper', 'parse2', 'version'],
    ['parse2', 'version', 'parse'],
  ],
  [['_ZN11ParseWorker7ExecuteEv'], ['parse']],
  [['_ZN4demo17__napi__parse_all17h0123456789abcdefE'], ['parse', 'parseAll']],
  [['_ZN6Cursor4NextEv'], ['Cursor#next', 'Reader#next']],
  [['Release'], ['version']],
  [['Step'], ['Reader#next', 'Cursor#next']],
  [['helper'], []],
])('a change within %j is looked for first in %j', (symbols, names) => {
  expect(order(...symbols)).toEqual(names);
});
