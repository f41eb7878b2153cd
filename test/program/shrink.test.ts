import fc from 'fast-check';
import { expect, test } from 'vitest';
import { printStatements } from '../../src/program/print.js';
import { callsOf, type Program } from '../../src/program/program.js';
import { programSchema } from '../../src/program/schema.js';
import { candidatesOf, shrink } from '../../src/program/shrink.js';
import { simplerValues } from '../../src/program/simpler-values.js';
import { numberValue, stringValue, type Value } from '../../src/program/value.js';
import { allCalls, contentsOf, joinPrograms } from '../../src/program/walk.js';
import { buffer, call, ref, sample, SLICES } from '../mutate/slices.js';
import { programs } from './arbitraries.js';
import { referenceFaults } from './references.js';

const shrinkWhile = (start: Program, fails: (program: Program) => unknown, mayContinue = () => true) =>
  shrink(start, async (candidates) => candidates.find(fails), mayContinue);

const generated = Object.values(SLICES).flatMap((slice) =>
  sample(slice, 100)
    .map(({ program }) => program)
    .filter((program) => program.steps.length > 2 && JSON.stringify(program).length < 2000)
    .slice(0, 6),
);
const starts = [...generated, ...fc.sample(programs, { seed: 1, numRuns: 20 })];

test('every candidate is a valid program', () => {
  for (const start of [...starts, joinPrograms(generated.slice(0, 4))]) {
    for (const candidate of candidatesOf(start)) {
      expect(programSchema.safeParse(candidate).error).toBeUndefined();
      expect(referenceFaults(candidate)).toEqual([]);
    }
  }
});

test('no chain of simpler values leads back', () => {
  const values = contentsOf(starts.flatMap(({ steps }) => steps)).values;
  const property = fc.property(fc.constantFrom(...values), fc.infiniteStream(fc.nat()), (start, choices) => {
    const seen = new Set<string>();
    for (let value: Value | undefined = start; value;) {
      expect(seen).not.toContain(JSON.stringify(value));
      seen.add(JSON.stringify(value));
      const simpler: Value[] = [...simplerValues(value)];
      value = simpler[choices.next().value % simpler.length];
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('it ends by itself, with a valid program that still fails and that no candidate improves', async () => {
  for (const start of starts) {
    const { entry, args } = callsOf(start).at(-1)!;
    const fails = ({ steps }: Program) =>
      allCalls(steps).some((other) => other.entry === entry && other.args.length === args.length);
    const small = await shrinkWhile(start, fails);
    expect(fails(small)).toBe(true);
    expect(referenceFaults(small)).toEqual([]);
    expect([...candidatesOf(small)].filter(fails)).toEqual([]);
  }
});

test('it stops when told to, with the best so far', async () => {
  const start = { steps: [call(0, 'f', numberValue(1000), stringValue('abc'))] };
  let rounds = 0;
  const small = await shrink(
    start,
    async ([first]) => (rounds++, first),
    () => rounds < 1,
  );
  expect(rounds).toBe(1);
  expect(small).toEqual([...candidatesOf(start)][0]);
});

const on = (id: number, holder: number, name: string, ...args: Value[]) => ({
  ...call(id, name, ...args),
  holder: ref(holder),
});
const firstArgument = (program: Program): any => callsOf(program).at(-1)?.args[0] ?? {};
const order = (program: Program) =>
  allCalls(program.steps)
    .map(({ entry }) => entry)
    .join();

test.each<[string, Program, (program: Program) => unknown, string[]]>([
  [
    'a use after close',
    {
      steps: [
        call(0, 'version'),
        call(1, 'openFile', stringValue('name')),
        on(2, 1, 'write', buffer(9)),
        on(3, 1, 'close'),
        { op: 'gc' },
        on(4, 1, 'read', numberValue(77)),
      ],
      repeat: 30,
      watch: { heap: 'after' },
    },
    (program) => /close.*read/.test(order(program)),
    ['const result = addon.openFile();', 'result.close();', 'result.read();'],
  ],
  [
    'a short buffer',
    {
      steps: [
        {
          op: 'let',
          id: 0,
          value: {
            kind: 'bytes',
            view: 'Float64Array',
            length: 37,
            fill: '0102',
            offset: 3,
            backing: 'shared',
          },
        },
        call(1, 'sum', ref(0), stringValue('x')),
      ],
    },
    (program) =>
      (contentsOf(program.steps).values.find(({ kind }) => kind === 'bytes') as any)?.length >= 5 &&
      firstArgument(program).kind === (program.steps.length === 2 ? 'ref' : 'bytes'),
    ['addon.sum(Buffer.alloc(5));'],
  ],
  [
    'a NUL in a string',
    { steps: [call(0, 'parse', { kind: 'string', value: 'abc\0defg', repeat: 300 })] },
    (program) => firstArgument(program).value?.includes?.('\0'),
    ["addon.parse('\\u0000');"],
  ],
  [
    'one option of many',
    {
      steps: [
        call(0, 'resize', {
          kind: 'proxy',
          target: {
            kind: 'object',
            fields: ['height', 'width', 'mode'].map((key) => ({ key, value: numberValue(-731.5) })),
          },
        }),
      ],
    },
    (program) => /"width","value":\{"kind":"number","value":-/.test(JSON.stringify(program)),
    ['addon.resize({ width: -1 });'],
  ],
  [
    'a number that need not come from valueOf',
    {
      steps: [
        call(0, 'seek', {
          kind: 'object',
          fields: [{ key: 'valueOf', value: { kind: 'callback', result: numberValue(4047) } }],
        }),
      ],
    },
    (program) => JSON.stringify(program).includes('4047'),
    ['addon.seek(4047);'],
  ],
  [
    'a proxy of anything',
    { steps: [call(0, 'read', { kind: 'proxy', target: buffer(3840) })] },
    (program) => firstArgument(program).kind === 'proxy',
    ['addon.read(new Proxy(Buffer.alloc(0), {}));'],
  ],
  [
    'a call that need not be in a callback',
    { steps: [call(0, 'each', { kind: 'callback', steps: [call(-1, 'clear')] })] },
    (program) => order(program).includes('clear'),
    ['addon.clear();'],
  ],
])('it finds the least program for %s', async (_, start, fails, expected) => {
  expect(printStatements(await shrinkWhile(start, fails))).toEqual(expected);
});

test('where every simpler value still fails, it takes several steps at once', async () => {
  const args = Array.from({ length: 40 }, () => numberValue(4096));
  const steps = [call(0, 'f', ...args), { op: 'gc' as const }];
  let failures = 0;
  const small = await shrink(
    { steps },
    async (candidates) => {
      failures++;
      return candidates.find((one) => one.steps.length === 2 && callsOf(one)[0].args.length === 40);
    },
    () => true,
  );
  expect(callsOf(small)[0].args).toEqual(args.map(() => numberValue(0)));
  expect(failures).toBeLessThan(30);
});
