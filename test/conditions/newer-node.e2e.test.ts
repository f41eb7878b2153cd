// What depends on the version of Node. CI runs this file under each.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { freesHeldFunctions } from '../../src/triage/freed-function.js';
import { compile } from '../target/coverage/addons.js';
import { blamed, blames, fuzz, fuzzThoroughly, logged, readOutput, startFuzzing } from '../support/cli.js';

const build = (name: string, fixed: number, ...flags: string[]) =>
  compile(join(import.meta.dirname, 'addons', `${name}.c`), `-DFIXED=${fixed}`, ...flags);

test.each([
  ...['20.20.2', '22.24.0', '24.9.0', '24.13.0', '25.0.0', '25.3.0'].map((one) => [one, true] as const),
  ...['24.13.1', '24.24.0', '25.4.0', '25.10.0', '26.0.0'].map((one) => [one, false] as const),
])('Node %s frees a thread-safe function that is still held: %s', (version, frees) => {
  expect(freesHeldFunctions(version)).toBe(frees);
});

test('a thread that rightly holds a thread-safe function past its worker gives no finding', async () => {
  const started = startFuzzing(await build('ticking', 1, '-Wl,-z,nodelete'), ['--jobs', '1']);
  const turns = () => logged(started, 'stage').filter(({ stage }) => stage === 'workers');
  await started.until(({ findings, notes }) =>
    freesHeldFunctions()
      ? findings.length > 0 || notes.some(({ kind }) => kind === 'node-abort')
      : turns().length >= 3,
  );
  started.child.kill('SIGINT');
  const { report } = await started.finish();
  expect(report.findings).toEqual([]);
  expect(report.notes.some(({ message }) => message.includes('thread-safe function'))).toBe(
    freesHeldFunctions(),
  );
});

test('a thread that calls a thread-safe function after letting go of it is a finding', async () => {
  const started = startFuzzing(await build('ticking', 0, '-Wl,-z,nodelete'), ['--jobs', '1']);
  await started.until(blames('start'));
  started.child.kill('SIGINT');
  expect(blamed((await started.finish()).report)).toEqual(['start']);
});

test.runIf('Float16Array' in globalThis)('a Float16Array is passed where Node has one', async () => {
  const run = await fuzzThoroughly(await build('widths', 0), 5000);
  expect(blamed(run.report)).toEqual(['elementsIn']);
  expect(readOutput(run, run.report.findings[0].repro)).toContain('new Float16Array(');
  expect((await fuzz(await build('widths', 1), 5000)).report.findings).toEqual([]);
});
