import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The folders of src/, lowest first. Each may import only from those before it, types included. */
const FOLDERS = [
  ...['support', 'program', 'target', 'mutate', 'protocol', 'detect', 'report', 'config'],
  ...['child', 'executor', 'search', 'triage', 'commands'],
];
const ENTRY_POINTS = ['index', 'vitest'];

/** A crash goes one way, from the search through triage to the findings. Only commands/ joins them. */
const KEPT_APART = { triage: ['child', 'executor', 'search(?!/learn/)'], search: ['child'] };

/** All that a child loads, besides Node's built-ins. It must start fast and never reach the supervisor's code. */
const CHILD_MAY_LOAD = [
  ...['support', 'program', 'mutate', 'protocol'],
  ...['config/plain-config', 'detect/checks/cuda/memory-limit'],
];

/** Matches an import of one of `names` from a file that lies `depth` folders below src/. */
const parts = (names, depth) => `(\\.\\./){${depth}}(${names.join('|')})(/|\\.js$)`;

function restrict(files, folder, depth, ...more) {
  const above = [
    ...FOLDERS.slice(FOLDERS.indexOf(folder) + 1),
    ...(files.startsWith('src/commands/cli/') ? [] : ENTRY_POINTS),
  ];
  const rules = [
    [above, `src/${folder} lies below it: see FOLDERS in eslint.config.js.`],
    [KEPT_APART[folder] ?? [], `src/${folder} must not know it: see KEPT_APART in eslint.config.js.`],
  ];
  const patterns = rules
    .filter(([names]) => names.length > 0)
    .map(([names, message]) => ({ regex: `^${parts(names, depth)}`, message }));
  return {
    files: [files],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: [...patterns, ...more] }] },
  };
}

/** `siblings` matches the paths by which such a file reaches the rest of its own part of the child. */
const childOnly = (siblings, depth) => ({
  regex: `^(?!node:|${siblings}|${parts(CHILD_MAY_LOAD, depth)})`,
  allowTypeImports: true,
  message: 'A child loads only built-ins and CHILD_MAY_LOAD in eslint.config.js.',
});

const importDirection = [
  ...FOLDERS.flatMap((folder) =>
    [1, 2, 3, 4].map((depth) => restrict(`src/${folder}/${'*/'.repeat(depth - 1)}*.ts`, folder, depth)),
  ),
  restrict('src/commands/cli/*.ts', 'commands', 2),
  restrict('src/commands/cli/*/*.ts', 'commands', 3),
  restrict('src/child/*.ts', 'child', 1, childOnly('\\./', 1)),
  restrict('src/child/*/*.ts', 'child', 2, childOnly('\\./|\\.\\./(?!\\.\\./)', 2)),
  restrict('src/detect/checks/*/child.ts', 'detect', 3, childOnly('\\./|\\.\\./[\\w-]+/', 3)),
];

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
);
