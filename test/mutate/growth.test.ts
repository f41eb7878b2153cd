import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deepened, enlarged } from '../../src/mutate/growth.js';
import { describeValue } from '../../src/program/describe.js';
import { printStatements } from '../../src/program/print.js';
import { valueSchema } from '../../src/program/schema.js';
import type { Value } from '../../src/program/value.js';

const evaluated = (value: Value) => eval(printStatements({ steps: [{ op: 'let', id: 0, value }] })[0]);
const depthOf = (value: unknown): number =>
  value && typeof value === 'object' ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

const { document } = fc.letrec((tie) => ({
  part: fc.oneof({ maxDepth: 2 }, fc.nat(9), tie('document')),
  document: fc.oneof(
    fc.array(tie('part'), { minLength: 1, maxLength: 2 }),
    fc.dictionary(fc.constantFrom('a', 'b'), tie('part'), { minKeys: 1, noNullPrototype: true }),
  ),
}));

test('JSON stays JSON as it gets deep or large', () => {
  const property = fc.property(document, (made) => {
    const text = describeValue(JSON.stringify(made));
    for (const deep of deepened(text, 20))
      expect(depthOf(JSON.parse(evaluated(deep)))).toBeGreaterThanOrEqual(20);
    const large = evaluated(enlarged(text, 500)[0]);
    expect([large.length >= 500, depthOf(JSON.parse(large))]).toEqual([true, depthOf(made)]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('markup is nested by its own tags, also in a buffer', () => {
  const texts = deepened(describeValue(Buffer.from('<r x="1"><b>t</b><c/></r>')), 2).map(
    (one) => `${evaluated(one)}`,
  );
  expect(texts).toContain('<r x="1"><b><b>t</b></b><c/></r>');
});

test('objects and arrays are put within themselves, and such values can be stored', () => {
  const grown = [...deepened(describeValue({ name: 1, child: {} }), 9), ...deepened(describeValue([1]), 9)];
  expect(grown.map(evaluated).map(depthOf)).toEqual([11, 10]);
  expect(evaluated(enlarged(describeValue([7]), 3)[0])).toEqual([7, 7, 7]);
  for (const value of grown) expect(valueSchema.parse(value)).toEqual(value);
});
