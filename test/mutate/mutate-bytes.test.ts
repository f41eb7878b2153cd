import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LONGEST_MUTANT, mutateBytes, type ByteHelp } from '../../src/mutate/mutators/mutate-bytes.js';

const NO_HELP: ByteHelp = { tokens: [], numbers: [], comparisons: [], others: [] };

function dice(seed: number) {
  let state = seed;
  return {
    below(limit: number) {
      if (!(Number.isInteger(limit) && limit > 0)) throw new Error(`below(${limit})`);
      return Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * limit);
    },
  };
}

function mutants(input: string, help: Partial<ByteHelp>): string[] {
  const random = dice(1);
  return Array.from({ length: 3000 }, () =>
    Buffer.from(mutateBytes(Buffer.from(input), random, { ...NO_HELP, ...help })).toString('latin1'),
  );
}

test('the same seed gives the same mutant, and nothing that was given is changed or shared', () => {
  const bytes = fc.uint8Array();
  const help = fc.record({
    tokens: fc.array(bytes),
    numbers: fc.array(fc.double()),
    comparisons: fc.array(fc.tuple(bytes, bytes)),
    others: fc.array(bytes),
  });
  fc.assert(
    fc.property(bytes, help, fc.integer({ min: 1, max: 2 ** 30 }), (input, given, seed) => {
      const before = JSON.stringify([input, given]);
      const mutant = mutateBytes(input, dice(seed), given);
      expect(mutateBytes(input, dice(seed), given)).toEqual(mutant);
      mutant.fill(0x55);
      expect(JSON.stringify([input, given])).toBe(before);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('mutants stay within the limit', () => {
  const [random, full] = [dice(1), new Uint8Array(LONGEST_MUTANT)];
  const lengths = Array.from(
    { length: 500 },
    () => mutateBytes(full, random, { ...NO_HELP, others: [full] }).length,
  );
  expect(Math.max(...lengths)).toBe(LONGEST_MUTANT);
});

test.each<[string, Partial<ByteHelp>, string[]]>([
  ['tokens', { tokens: [Buffer.from('WORD')] }, ['WORD', 'WORDefgh', 'abWORDcdefgh']],
  ['numbers', { numbers: [0x31323334] }, ['1234efgh', '4321efgh', '4321\0\0\0\0']],
  ['comparisons', { comparisons: [[Buffer.from('longer'), Buffer.from('fg')]] }, ['abcdelongerh']],
  ['other inputs', { others: [Buffer.from('ABCDEFGH')] }, ['abcDEFGH']],
])('%s give mutants that chance does not', (_, help, wanted) => {
  expect(mutants('abcdefgh', help)).toEqual(expect.arrayContaining(wanted));
  expect(mutants('abcdefgh', {}).filter((mutant) => wanted.includes(mutant))).toEqual([]);
});
