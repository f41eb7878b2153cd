import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { init } from '../../src/commands/init/init.js';
import { ROOT } from '../support/fixtures.js';
import { tempTree } from '../support/temp-tree.js';

const WORKFLOW = '.github/workflows/binding-fuzz.yml';

test("actionlint passes all that init writes, and this repository's workflows", ({ skip }) => {
  if (spawnSync('actionlint', ['--version']).error) skip('actionlint is not installed');
  const generated = [false, true].flatMap((quiet) =>
    ['.', 'packages/a: b'].map((folder) => {
      const root = tempTree({
        '.git/HEAD': '',
        'package.json': {},
        'yarn.lock': '__metadata:',
        '.gitmodules': '',
        [`${folder}/package.json`]: {},
        [`${folder}/binding.gyp`]: '',
      });
      init({ cwd: join(root, folder), quiet });
      return join(root, WORKFLOW);
    }),
  );
  const own = ['workflows', 'examples'].flatMap((folder) =>
    fs.readdirSync(join(ROOT, '.github', folder)).map((name) => join('.github', folder, name)),
  );
  const { status, stdout } = spawnSync('actionlint', [...own, ...generated], { cwd: ROOT, encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
