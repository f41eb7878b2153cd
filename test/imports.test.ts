import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';
import { expect, test } from 'vitest';
import { PRODUCT_ROOT } from '../src/probe/layout.js';

// The files do not exist, so they have no types.
const eslint = new ESLint({ cwd: PRODUCT_ROOT, overrideConfig: tseslint.configs.disableTypeChecked });

test.each([
  ['program', "import '../target/elf.js'", false],
  ['target', "import '../support/files.js'", true],
  ['target', "import '../probe/cache.js'", false],
  ['report', "import '../campaign/run.js'", false],
  ['report', "import type {} from '../campaign/events.js'", true],
  ['supervisor', "import '../triage/shrink.js'", false],
  ['campaign', "import '../index.js'", false],
  ['cli', "import '../campaign/run.js'", true],
  ['child', "import 'node:fs'; import './a.js'; import '../probe/probe.js'", true],
  ['child', "import '../probe/locate.js'", false],
  ['child', "import 'fast-check'", false],
])('src/%s: %s is allowed: %s', { timeout: 60_000 }, async (folder, code, allowed) => {
  const [{ messages }] = await eslint.lintText(code, { filePath: `src/${folder}/example.ts` });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(
    allowed ? [] : ['@typescript-eslint/no-restricted-imports'],
  );
});

const read = (path: string) => readFileSync(join(PRODUCT_ROOT, path), 'utf8');

test('ESLint and the architecture page order the same folders, and leave none out', () => {
  const ordered = /FOLDERS = \[[^;]*/.exec(read('eslint.config.js'))![0].match(/(?<=')\w+(?=')/g)!;
  expect(read('docs/architecture.md').match(/(?<=^\| `src\/)\w+(?=\/` )/gm)).toEqual(ordered);
  const folders = readdirSync(join(PRODUCT_ROOT, 'src')).filter((name) => !name.includes('.'));
  expect(ordered.toSorted()).toEqual(folders.sort());
});

test('a child loads no package, however indirectly', () => {
  const loaded = new Set(['dist/child/main.js', 'dist/child/script-preload.js']);
  for (const file of loaded) {
    for (const [, path] of read(file).matchAll(/^(?:import|(?:import|export) .* from) '(?!node:)(.*)';$/gm)) {
      expect(path, file).toMatch(/^\./);
      loaded.add(join(dirname(file), path));
    }
  }
  expect(loaded).toContain('dist/generate/values.js');
});
