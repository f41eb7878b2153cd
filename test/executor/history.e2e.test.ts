// From the built product, since an executor starts the compiled child.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parseResult, printResult } from '../../dist/commands/distributed/task-schema.js';
import { openExecutorConfig } from '../../dist/executor/executor-config.js';
import { Executor } from '../../dist/executor/executor.js';
import { readOptions } from '../../dist/executor/read-options.js';
import { call, exported, sliceFor } from '../mutate/slices.js';
import { tempTree } from '../support/temp-tree.js';

const SOURCE = `
  for (const name of 'abcd') exports[name] = () => {};
  exports.hang = () => { for (;;); };`;

async function openExecutor() {
  const root = tempTree({ 'index.cjs': SOURCE });
  const config = openExecutorConfig(await readOptions({ target: root }), [join(root, 'index.cjs')]);
  const executor = new Executor(config, 0);
  onTestFinished(() => executor.close().then(() => config.scratch.close()));
  const specOf = (surface: string) => ({
    moduleSet: { surface, root, modules: [{ file: 'index.cjs' }] },
    classes: [],
    preload: false,
  });
  const specs = { public: specOf('public'), native: specOf('native') };
  return (surface: 'public' | 'native', name: string, reuse = true) => {
    const slice = { ...sliceFor({ entry: exported(name) }), fixed: [{ steps: [call(0, name)] }], count: 1 };
    return executor.runTask(specs[surface], {
      surface,
      job: { type: 'slice', slice, names: [name] },
      callMs: name === 'hang' ? 100 : 60_000,
      reuse,
    });
  };
}

test("a crash comes with its own child's history, and not the executor's", async () => {
  const run = await openExecutor();
  await run('public', 'a');
  await run('native', 'b');
  expect((await run('public', 'c', false)).raw.history).toEqual([]);
  await run('public', 'd');
  await run('native', 'c');
  const crashed = await run('public', 'hang');
  expect(crashed.raw).toMatchObject({ limit: 'time', history: ['a', 'd'] });
  expect((await run('public', 'a')).raw.history).toEqual([]);
  expect((await run('native', 'a')).raw.history).toEqual(['b', 'c']);

  const fromWorker = parseResult(JSON.parse(JSON.stringify(printResult(crashed))));
  expect(fromWorker.raw.history).toEqual(['a', 'd']);
});
