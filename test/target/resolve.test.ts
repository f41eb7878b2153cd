import { describe, expect, test } from 'vitest';
import { empty, resolveIn } from './resolve-in.js';

describe('a package', () => {
  test.each([
    [{}, 'index.js'],
    [{ main: 'lib/main' }, 'lib/main.js'],
    [{ main: 'lib' }, 'lib/index.js'],
    [{ main: 42 }, 'index.js'],
    [{ main: 'index.js', exports: './a.cjs' }, 'a.cjs'],
    [{ exports: { import: './a.mjs' } }, 'a.mjs'],
    [
      { exports: { '.': { browser: './index.js', node: { import: './a.mjs', require: './a.cjs' } } } },
      'a.cjs',
    ],
    [{ exports: { require: null, default: './a.mjs' } }, 'a.mjs'],
  ])('%j starts at %s', (manifest, file) => {
    const files = empty('index.js', 'lib/main.js', 'lib/index.js', 'a.cjs', 'a.mjs');
    expect(resolveIn({ ...files, 'package.json': manifest }).entryPoints).toEqual([{ subpath: '.', file }]);
  });

  test('has each distinct subpath, with the types for its loader', () => {
    const exports = {
      './sync': './sync.js',
      '.': {
        import: { types: './a.d.mts', default: './a.mjs' },
        require: { types: './t.d.cts', default: './a.cjs' },
      },
      './a.mjs': './a.mjs',
      './lib/*': './*.js',
      './cli': './cli.js',
      './hidden': null,
      './package.json': './package.json',
    };
    const files = empty('a.mjs', 'a.cjs', 'a.d.mts', 't.d.cts', 'sync.js', 'sync.d.ts', 'cli.js');
    const target = resolveIn({ ...files, 'package.json': { exports, bin: 'cli.js' } });
    expect(target.entryPoints).toEqual([
      { subpath: '.', file: 'a.cjs' },
      { subpath: './sync', file: 'sync.js' },
    ]);
    expect(target.types).toEqual(['. t.d.cts own', './sync sync.d.ts own']);
  });

  test('is found by its scoped name though exports hides package.json, and borrows @types', () => {
    const files = {
      'node_modules/@s/p/package.json': { name: '@s/p', version: '1.2.3', exports: './a.js' },
      'node_modules/@types/s__p/package.json': {},
      ...empty('node_modules/@s/p/a.js', 'node_modules/@types/s__p/index.d.ts'),
    };
    expect(resolveIn(files, '@s/p')).toMatchObject({
      kind: 'package',
      path: 'node_modules/@s/p',
      version: '1.2.3',
      types: ['. node_modules/@types/s__p/index.d.ts borrowed'],
    });
  });

  test('takes --types in place of its own', () => {
    const files = { 'package.json': { typings: 'own' }, ...empty('index.js', 'own.d.ts', 'given.d.ts') };
    expect(resolveIn(files).types).toEqual(['. own.d.ts own']);
    expect(resolveIn(files, '.', ['given.d.ts']).types).toEqual(['. given.d.ts given']);
    expect(() => resolveIn(files, '.', ['gone.d.ts'])).toThrow(/--types: there is no file .*gone/);
  });

  test.each([
    [{}, 'absent', /nor a package installed/],
    [{}, 'build/a.node', /does not exist.*build the addon/],
    [{ 'a.js': '' }, 'a.js', /Name its package's folder/],
    [{ 'package.json': { main: 'dist/a.js' } }, '.', /no entry point.*Build the package/],
    [{ 'package.json': '{\n"a": 1,\n}' }, '.', /package\.json:3:1/],
  ])('%j, %s is refused', (files, spec, message) => {
    expect(() => resolveIn(files, spec)).toThrow(message);
  });
});
