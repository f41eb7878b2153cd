import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The folders of src/, lowest first. Each may import only from those before it. */
const FOLDERS = [
  ...['support', 'program', 'target', 'probe', 'journal', 'generate', 'learn', 'detectors', 'report'],
  ...['config', 'sandbox', 'coverage', 'cuda', 'child', 'supervisor', 'triage'],
  ...['baseline', 'corpus', 'shards', 'queue', 'init', 'campaign', 'cli'],
];
const ENTRY_POINTS = ['index', 'vitest'];

/** All that a child loads, besides Node's built-ins. It must start fast and never reach the supervisor's code. */
const CHILD_MAY_LOAD = ['support', 'program', 'generate', 'journal', 'probe/probe', 'config/plain-config'];

const parts = (names) => `^(\\.\\./)+(${names.join('|')})(/|\\.js$)`;

function restrict(folder, patterns) {
  return {
    files: [`src/${folder}/**/*.ts`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
  };
}

const importDirection = FOLDERS.map((folder, at) =>
  restrict(folder, [
    {
      regex: parts([...FOLDERS.slice(at + 1), ...ENTRY_POINTS]),
      allowTypeImports: true,
      message: `src/${folder} lies below it: see FOLDERS in eslint.config.js.`,
    },
  ]),
);

/** `siblings` matches the paths by which a file of `folder` reaches the rest of the child. */
const childImports = (folder, siblings) =>
  restrict(folder, [
    {
      regex: `^(?!node:|${siblings}|${parts([...CHILD_MAY_LOAD, 'child'])})`,
      allowTypeImports: true,
      message: 'A child loads only built-ins and CHILD_MAY_LOAD in eslint.config.js.',
    },
  ]);

export default defineConfig(
  globalIgnores([
    'dist',
    '**/build',
    '**/binding-fuzz-report',
    'test/fixtures/packages',
    'test/stored/format-*',
    '**/*.d.ts',
  ]),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    // Otherwise `import { type T }` passes for a type import and still loads the module.
    rules: { '@typescript-eslint/no-import-type-side-effects': 'error' },
  },
  {
    files: ['**/*.ts'],
    ignores: ['src/**'],
    extends: [tseslint.configs.recommended],
    rules: { '@typescript-eslint/no-explicit-any': 'off' },
  },
  importDirection,
  childImports('child', '\\./'),
  childImports('child/*', '\\./|\\.\\./(?!\\.\\./)'),
);
