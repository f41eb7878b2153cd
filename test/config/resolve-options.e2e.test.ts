import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { resolveOptions } from '../../src/config/resolve-options.js';
import { tempTree } from '../support/temp-tree.js';

test('a config file may await', async () => {
  // In a process of its own, since the test runner replaces import().
  const script = `import { describeConfig } from '${pathToFileURL('dist/child/config-describe.js')}';
      console.log(JSON.stringify(await describeConfig(process.argv[1], 1)));`;
  const inChild = async (file) =>
    JSON.parse(
      execFileSync(process.execPath, ['--input-type=module', '-e', script, file], { encoding: 'utf8' }),
    );
  const cwd = tempTree({ 'binding-fuzz.config.mjs': 'export default { jobs: await 7 };' });
  expect((await resolveOptions({ target: 'a' }, inChild, cwd)).jobs).toBe(7);
});
