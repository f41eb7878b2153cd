// From the built product, since an executor starts the compiled child.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readOptions } from '../../dist/executor/read-options.js';
import { Executor } from '../../dist/executor/executor.js';
import { openExecutorConfig } from '../../dist/executor/executor-config.js';
import { tempTree } from '../support/temp-tree.js';

// Each collection wakes one of V8's threads, so their number decides how those wait when the server forks.
const collectingAtLoad = (times: number) => `
  require('node:v8').setFlagsFromString('--expose-gc');
  for (let done = 0; done < ${times}; done++) {
    require('node:vm').runInNewContext('gc')();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  }`;

test.each([0, 1, 2, 3])('a child collects garbage, after %d collections in its server', async (times) => {
  const root = tempTree({ 'index.cjs': collectingAtLoad(times) });
  const executorConfig = openExecutorConfig(await readOptions({ target: root }), [join(root, 'index.cjs')]);
  const executor = new Executor(executorConfig, 0);
  onTestFinished(() => executor.close().then(() => executorConfig.scratch.close()));
  const moduleSet = { surface: 'public' as const, root, modules: [{ file: 'index.cjs' }] };
  const programs = Array(12).fill({ steps: [{ op: 'gc' }] });
  const run = await executor.run(
    { moduleSet, classes: [], preload: true },
    { type: 'programs', programs, names: [] },
    5000,
  );
  expect(run).toMatchObject({ exit: undefined, messages: [], index: 11 });
});
