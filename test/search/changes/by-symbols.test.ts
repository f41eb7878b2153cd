import { expect, test } from 'vitest';
import { functionsAround } from '../../../src/search/changes/by-symbols.js';

const NAMES = [
  'feed',
  'feed.cold',
  '_ZN6Parser4FeedEv',
  '_ZN5Other4FeedEv',
  '_ZN3lib6Parser5close17h0123E',
  'check',
];
const symbols = NAMES.map((name, address) => ({ name, address }));

test.each([
  ['static int feed(int a) {\n  if (check(a)) {\n    HERE;\n  }\n}', ['feed', 'feed.cold']],
  ['void Parser::Feed()\n{\n  HERE;\n}', ['_ZN6Parser4FeedEv']],
  ['NAN_METHOD(Parser::Feed) {\n#if A\n  HERE;\n#endif\n}', ['_ZN6Parser4FeedEv']],
  ['impl Parser {\n  pub fn close(&self) {\n    HERE;\n  }\n}', ['_ZN3lib6Parser5close17h0123E']],
  ['int feed() {\n}\nint HERE = 3;', []],
])('in %j the line belongs to %j', (text, names) => {
  const source = text.split('\n');
  const line = source.findIndex((one) => one.includes('HERE')) + 1;
  expect(functionsAround(source, line, symbols).map((address) => NAMES[address])).toEqual(names);
});
