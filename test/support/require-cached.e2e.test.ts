import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { tempTree } from './temp-tree.js';

test('kept code is used only while it is sound and its file is unchanged', () => {
  const root = tempTree({ 'big.cjs': 'module.exports = () => 1;' });
  const [file, cache] = [join(root, 'big.cjs'), join(root, 'cache')];
  const script = `import { requireCached } from '${pathToFileURL('dist/support/require-cached.js')}';
    process.stdout.write(String(requireCached(process.argv[1])()));`;
  const env = { XDG_CACHE_HOME: cache, NODE_COMPILE_CACHE: cache };
  const run = () =>
    execFileSync(process.execPath, ['--input-type=module', '-e', script, file], { env, encoding: 'utf8' });

  expect([run(), run()]).toEqual(['1', '1']);
  const kept = readdirSync(cache, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
  expect(kept).not.toEqual([]);
  for (const path of kept.map(({ parentPath, name }) => join(parentPath, name)))
    writeFileSync(path, readFileSync(path).fill(0xff, 40));
  expect(run()).toBe('1');
  writeFileSync(file, 'module.exports = () => 2;');
  expect(run()).toBe('2');
});
