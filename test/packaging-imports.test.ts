import { ESLint } from 'eslint';
import tseslint from 'typescript-eslint';
import { expect, test } from 'vitest';
import { PRODUCT_ROOT } from '../src/probe/layout.js';

// The files do not exist, so they have no types.
const eslint = new ESLint({ cwd: PRODUCT_ROOT, overrideConfig: tseslint.configs.disableTypeChecked });

test.each([
  ['program', "import '../target/elf.js'", false],
  ['target', "import '../support/files.js'", true],
  ['report', "import '../campaign/run.js'", false],
  ['report', "import type {} from '../campaign/events.js'", true],
  ['supervisor', "import '../triage/shrink.js'", false],
  ['campaign', "import '../index.js'", false],
  ['cli', "import '../campaign/run.js'", true],
  ['invoker', "import 'node:fs'; import './a.js'; import '../probe/probe.js'", true],
  ['invoker', "import '../probe/locate.js'", false],
  ['invoker', "import 'fast-check'", false],
])('src/%s: %s is allowed: %s', { timeout: 60_000 }, async (folder, code, allowed) => {
  const [{ messages }] = await eslint.lintText(code, { filePath: `src/${folder}/example.ts` });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(
    allowed ? [] : ['@typescript-eslint/no-restricted-imports'],
  );
});
