// What a project's package.json and workflows refer to.
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/fixtures.js';
import { readJson, readText } from './support/stored.js';

const ACTION_DEFAULTS = {
  target: undefined,
  time: undefined,
  out: 'binding-fuzz-report',
  baseline: undefined,
  corpus: '.binding-fuzz-corpus',
  shard: undefined,
  quiet: 'false',
  args: undefined,
};

const action = parse(readText(ROOT, 'action.yml'));

test('the package keeps its name, its command and its entry points', () => {
  const entryPoint = { types: expect.any(String), default: expect.any(String) };
  expect(readJson(ROOT, 'package.json')).toMatchObject({
    name: 'binding-fuzz',
    bin: { 'binding-fuzz': 'dist/cli.js' },
    exports: { '.': entryPoint, './vitest': entryPoint, './package.json': './package.json' },
  });
});

test.each(Object.entries(ACTION_DEFAULTS))('the action keeps its input %s', (name, value) => {
  expect(action.inputs[name].default).toBe(value);
  expect(JSON.stringify(action.runs)).toContain(`inputs.${name}`);
});

test('the action requires no input, and gives its status', () => {
  expect(Object.values<{ required?: boolean }>(action.inputs).filter(({ required }) => required)).toEqual([]);
  expect(action.outputs.status.value).toEqual(expect.any(String));
});
