// The library, as a project that has installed it sees it.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UsageError, defineConfig, factory, fuzz } from '../../src/index.js';
import { ROOT, addonPath } from '../support/fixtures.js';
import { runNode } from '../support/process.js';
import { scratch } from '../support/scratch.js';
import { readJson } from './support/stored.js';
import { installProduct, runUserProgram } from './support/user-program.js';

const FUNCTIONS = [
  'fuzz',
  'list',
  'replay',
  'work',
  'accept',
  'merge',
  'init',
  'defineConfig',
  'factory',
  'UsageError',
  'fuzzTests',
  'regressionTests',
];

function installed(files?: Record<string, string>) {
  const cwd = scratch(files);
  installProduct(cwd);
  return cwd;
}

test('a program with the released types compiles', async () => {
  const compiler = join(ROOT, 'node_modules/typescript/bin/tsc');
  const { status, stdout } = await runNode([compiler, '--project', join(import.meta.dirname, 'consumer')]);
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

test('the package exports each released function', async () => {
  const names = await runUserProgram(
    installed(),
    `import * as library from 'binding-fuzz';
     import * as inVitest from 'binding-fuzz/vitest';
     const all = Object.entries({ ...library, ...inVitest });
     console.log(JSON.stringify(all.filter(([, value]) => typeof value === 'function').map(([name]) => name)));`,
  );
  expect(names).toEqual(expect.arrayContaining(FUNCTIONS));
});

test('the helpers of a config file give plain data', () => {
  const config = { target: '.' };
  expect(defineConfig(config)).toBe(config);
  expect(factory('profile')).toEqual({ $factory: 'profile' });
});

test('bad input is a UsageError', async () => {
  const error = await fuzz({ target: addonPath('codec'), time: 'soon' }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.name).toBe('UsageError');
});

test('fuzz sends its events, and gives what it wrote', async () => {
  const cwd = installed({
    'binding-fuzz.config.json': '{ "entries": { "blockCount": { "samples": [[1, 0]] } } }',
  });
  const options = { target: addonPath('codec'), only: 'blockCount', calls: 1, seed: 1, jobs: 1 };
  const { result, events } = await runUserProgram(
    cwd,
    `import { fuzz } from 'binding-fuzz';
     const events = [];
     const result = await fuzz(${JSON.stringify(options)}, { onEvent: (event) => events.push(event) });
     console.log(JSON.stringify({ events, result: { ...result, evidence: Object.fromEntries(result.evidence) } }));`,
  );
  const out = join(cwd, 'binding-fuzz-report');
  const report = readJson(out, 'report.json');
  const [{ id }] = report.findings;
  const evidence = {
    script: expect.any(String),
    excerpt: expect.stringContaining('blockCount('),
    output: expect.any(String),
  };
  expect(result).toMatchObject({
    report,
    evidence: { [id]: evidence },
    out,
    failed: true,
    failing: [id],
    quiet: false,
  });
  expect(events[0]).toMatchObject({ type: 'start', target: { name: 'codec' }, seed: 1, quiet: false });
  expect(events.find(({ type }: { type: string }) => type === 'finding')).toMatchObject({
    finding: { id },
    evidence,
  });
});
