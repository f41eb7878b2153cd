// What the child does with a program and what its printed script does must agree.
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Program, ModuleSet } from '../../src/program/program.js';
import { printScript } from '../../src/program/script.js';
import { candidatesOf } from '../../src/program/shrink.js';
import type { Value } from '../../src/program/value.js';
import { call, ref, sample, SLICES } from '../mutate/slices.js';
import { programs, texts } from '../program/arbitraries.js';
import { scratch } from '../support/scratch.js';
import { runnerIn } from './bare-child.js';
import { createRecorder } from './recorder.js';

const folder = scratch();
const require = createRequire(import.meta.url);
const MODULE_SET: ModuleSet = { surface: 'native', root: '/addon.node', modules: [{ file: '' }] };
const PRINTABLE = /^[ -~\n]*$/;

// Collecting and stalling take milliseconds, so on both sides they are only written down.
async function invoked(program: Program): Promise<unknown[]> {
  const { records, addon, factories } = createRecorder(folder);
  const runner = runnerIn(folder, { modules: [addon], factories });
  runner.waiter.collect = async () => void records.push('gc');
  runner.waiter.stall = () => void records.push('stall');
  await runner.run(program);
  return records;
}

/** A script that waits for an answer in vain ends when Node runs out of work. */
async function drained(): Promise<void> {
  for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
}

async function scripted(script: string): Promise<unknown[]> {
  const { records, addon, factories } = createRecorder(folder);
  const modules: Record<string, unknown> = {
    [MODULE_SET.root]: addon,
    'node:os': { tmpdir: () => folder },
    'node:v8': { setFlagsFromString() {} },
    'node:vm': { runInNewContext: () => () => records.push('gc') },
    'node:crypto': { pbkdf2: () => records.at(-1) === 'stall' || records.push('stall') },
  };
  const run = new Function('require', 'config', script.replace(/^main\(\);$/m, 'return main();'));
  try {
    await Promise.race([run((name: string) => modules[name] ?? require(name), { factories }), drained()]);
  } catch {
    // An error that is not caught ends a program. One that ends only the script leaves its records short.
  }
  return records;
}

async function expectAgreement(program: Program): Promise<unknown[]> {
  const script = printScript(program, MODULE_SET);
  expect(script).toMatch(PRINTABLE);
  const records = await invoked(program);
  const others = await scripted(script);
  if (JSON.stringify(others) !== JSON.stringify(records)) expect(others, script).toEqual(records);
  return records;
}

test.each(Object.entries(SLICES))('on the programs generated for %s', async (_, slice) => {
  for (const { program } of sample(slice, 200)) expect(await expectAgreement(program)).not.toEqual([]);
});

test('on arbitrary values', async () => {
  const agrees = async (program: Program) =>
    void expect((await expectAgreement(program)).length).toBeGreaterThan(3);
  await fc.assert(fc.asyncProperty(programs, agrees), { seed: 1, numRuns: 500 });
});

test('on what shrinking makes of programs', async () => {
  const { program } = sample(SLICES['a method that calls back']!, 100).reduce((one, other) =>
    other.program.steps.length > one.program.steps.length ? other : one,
  );
  for (const candidate of candidatesOf(program)) await expectAgreement(candidate);
});

test.each(['refuse', 'refuseAsync'])('on whether the error of %s ends the program', async (name) => {
  const failing = { ...call(0, name, { kind: 'null' }), wait: 'promise' as const };
  const lengthWith = async (caught: boolean) =>
    (await expectAgreement({ steps: [{ ...failing, caught }, call(1, 'next')] })).length;
  expect(await lengthWith(true)).toBe(2 * (await lengthWith(false)));
});

test.each([
  'new',
  'getDefault',
  'openFile',
  'addon',
  'target',
  'collect',
  'turn',
  'done',
  'once',
  'main',
  'round',
  'resolve',
])('on a result that would be named after %s', async (name) => {
  const reenters = { kind: 'callback' as const, steps: [call(-1, 'inner', ref(0))] };
  const use = call(1, 'use', ref(0), reenters, { kind: 'path', name: 'a', content: '' }, { kind: 'done' });
  await expectAgreement({ steps: [call(0, name), use, { op: 'gc' }], repeat: 2 });
});

test('a script parses and is printable ASCII, whatever the names and however it ends', () => {
  const endings = fc.constantFrom<Program['ending']>(undefined, 'return', 'exit', 'worker');
  const property = fc.property(
    programs,
    endings,
    texts,
    fc.boolean(),
    ({ steps, repeat }, ending, name, flag) => {
      const moduleSet: ModuleSet = {
        surface: 'public',
        root: name,
        modules: [{ file: name, awaits: flag }],
        config: { file: name, setup: flag },
      };
      const script = printScript(
        { steps: [...steps, { op: 'factory', id: 3, name }], repeat, ending, tolerant: flag },
        moduleSet,
      );
      expect(script).toMatch(PRINTABLE);
      expect(() => new Script(script)).not.toThrow();
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('on a result that would hide a helper of a script without await', async () => {
  const reenters = { kind: 'callback' as const, steps: [call(-1, 'inner')] };
  await expectAgreement({ steps: [call(0, 'ran'), call(1, 'use', ref(0), reenters)] });
});

test('on a symbol without a description', async () => {
  await expectAgreement({ steps: [{ ...call(0, 'f'), key: { symbol: '' } }] });
});

test('on two getters that detach one buffer', async () => {
  const bytes = { kind: 'bytes', view: 'Buffer', length: 4, fill: '' } as const;
  const fields = ['a', 'b'].map((key) => ({
    key,
    value: ref(0),
    getter: [{ op: 'detach' as const, target: 0 }],
  }));
  const steps = [{ op: 'let' as const, id: 0, value: bytes }, call(1, 'use', { kind: 'object', fields })];
  const records = await expectAgreement({ steps: [...steps, { op: 'detach', target: 0 }, call(2, 'next')] });
  expect(JSON.stringify(records)).toContain('next');
});

test.each<Value>([
  { kind: 'grown', form: 'string', parts: ['a', '(', '', ')', 'b'], count: 3 },
  { kind: 'grown', form: 'Buffer', parts: ['', 'é', '1', '', ''], count: Buffer.poolSize },
  { kind: 'grown', form: 'array', item: { kind: 'null' }, count: 2 },
  { kind: 'grown', form: 'nested', item: { kind: 'array', items: [] }, count: 2 },
  { kind: 'grown', form: 'nested', item: { kind: 'object', fields: [] }, key: '__proto__', count: 2 },
])('on a grown $form', async (value) => {
  await expectAgreement({ steps: [call(0, 'use', value)] });
});
