import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';
import { expect, test } from 'vitest';
import { PRODUCT_ROOT } from '../src/support/product.js';

// The files do not exist, so they have no types.
const eslint = new ESLint({ cwd: PRODUCT_ROOT, overrideConfig: tseslint.configs.disableTypeChecked });

test.each([
  ['program', "import '../target/elf.js'", false],
  ['target', "import '../support/files.js'", true],
  ['target', "import '../executor/probe/cache.js'", false],
  ['report', "import '../commands/list.js'", false],
  ['report', "import type {} from '../commands/events.js'", false],
  ['executor', "import '../triage/triage.js'", false],
  ['triage', "import '../executor/executor.js'", false],
  ['triage/findings/clues', "import '../../../search/search.js'", false],
  ['search', "import type {} from '../triage/verdict.js'", false],
  ['search/stages', "import '../../triage/findings/findings.js'", false],
  ['search/stages', "import '../../executor/executor.js'", true],
  ['commands/fuzz', "import '../../triage/triage.js'; import '../../search/search.js'", true],
  ['commands', "import '../index.js'", false],
  ['commands/cli', "import '../list.js'", true],
  ['detect/checks/device-guards', "import '../cuda/check.js'", true],
  ['detect/checks/device-guards', "import '../../../executor/cuda/gpu.js'", false],
  ['child', "import 'node:fs'; import './a.js'; import '../protocol/probe.js'", true],
  ['child', "import '../target/libc.js'", false],
  ['child', "import '../detect/checks/registry.js'", false],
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

test("a child loads no package and none of the supervisor's code, however indirectly", () => {
  const halves = readdirSync(join(PRODUCT_ROOT, 'src/detect/checks'))
    .map((name) => `src/detect/checks/${name}/child.ts`)
    .filter((file) => existsSync(join(PRODUCT_ROOT, file)));
  const loaded = new Set(['src/child/main.ts', 'src/child/script-preload.ts', ...halves]);
  for (const file of loaded) {
    for (const [, path] of read(file).matchAll(
      /^(?:import|export) (?!type )[^;=]*?from '(?!node:)(.*)';$/gm,
    )) {
      expect(path, file).toMatch(/^\./);
      loaded.add(join(dirname(file), path.replace(/js$/, 'ts')));
    }
  }
  expect([...loaded]).toEqual(
    expect.arrayContaining(['src/mutate/values.ts', 'src/detect/checks/leaks/blame.ts']),
  );
  const allowed =
    /^src\/(support|program|mutate|protocol|child|config|detect\/checks\/[\w-]+)\/(?!check\.ts)/;
  expect([...loaded].filter((file) => !allowed.test(file))).toEqual([]);
});

test('no file imports itself, however indirectly, and not even for a type', () => {
  const cleared = new Set<string>();
  function visit(file: string, importers: string[]): void {
    if (cleared.has(file)) return;
    expect(importers, `a circle through ${file}`).not.toContain(file);
    for (const [, path] of read(file).matchAll(/(?:from |import\()'(\.[^']*)\.js'/g))
      visit(join(dirname(file), `${path}.ts`), [...importers, file]);
    cleared.add(file);
  }
  for (const name of readdirSync(join(PRODUCT_ROOT, 'src'), { recursive: true, encoding: 'utf8' }))
    if (name.endsWith('.ts')) visit(join('src', name), []);
  expect(cleared.size).toBeGreaterThan(100);
});
