import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findCudaHeaders } from '../../src/executor/cuda/headers.js';
import { toolkitRoots } from '../../src/executor/cuda/toolkit.js';
import { readHeaderDeprecations } from '../../src/target/header-deprecations.js';
import { ENCODINGS, tempTree } from '../support/temp-tree.js';

const read = (text: string | Buffer) => readHeaderDeprecations([join(tempTree({ 'lib.h': text }), 'lib.h')]);

test.each([
  ['/** @deprecated */\n// NOLINTNEXTLINE\nint f();\nint live();', 'f'],
  ['__CUDA_DEPRECATED CUresult CUDAAPI f(void);\nint live(void);', 'f'],
  ['[[nodiscard, deprecated]] int f(); [[gnu::deprecated("x")]] int g(); int live();', 'f g'],
  ['int f(int) __attribute__((nonnull(1), __deprecated__)); __declspec(deprecated) API(int) g(int);', 'f g'],
  [
    '#define OLD(why) \\\n __attribute__((deprecated(why)))\n#define GONE OLD("x")\nGONE int f(); int live();',
    'f',
  ],
  ['/// Adds.\n/// @deprecated\nint f();\nint g(); ///< \\deprecated\nint live();', 'f g'],
  ['extern "C" {\nnamespace a {\n/** \\deprecated */\ninline int f() { g(); }\nint live(); } }', 'f'],
  ['class [[deprecated]] Old : public Base { int m(); }; class Live { [[deprecated]] int f(); };', 'Old'],
  ['/** @deprecated */\n#define old(a) live(a)\nint live(int);', 'old'],
  ['#define alias f\n[[deprecated]] int f(int a); int f(int b);', 'alias f'],
  ['#define f WRAP(f_v3)\nDEPRECATED int f(int);\n#undef f\nint f(long); int f_v2(int);', 'f f_v2 f_v3'],
  ['DEPRECATED int f(int); int f_v2(long); DEPRECATED int g_v2(int);', 'f g g_v2'],
  ['#define live live_v2\nint live(long);\n#undef live\nDEPRECATED int live(int);', ''],
  ['[[deprecated]] int live(int); int live(const char *);', ''],
  ['int live(int old [[deprecated]], DEPRECATED int older);', ''],
  ['/** The flag X is deprecated.\n * \\param a \\deprecated unused */\nint live(int a);', ''],
  ['/**\n * - X: blocks.\n * \\deprecated This flag is gone.\n */\nint live(int flags);', ''],
  ['enum E { A, /**< \\deprecated */ B [[deprecated]] };\nint live(enum E);', ''],
  ['/** \\deprecated */\ntypedef int (*old)(int);\nint live();', ''],
  ["/** \\file\n \\deprecated */\nint live();\n// [[deprecated]] int gone();\nint too(char c = ';');", ''],
])('%j deprecates %j', (header, names) => {
  const found = [...read(header).keys()].filter((name) => !/_pt(sz|ds)$/.test(name));
  expect(found.sort().join(' ')).toBe(names);
});

test.each(Object.entries(ENCODINGS))('gives the reason and the place, in %s', (_, encode) => {
  const found = read(
    encode(
      '/**\n * \\deprecated Use\n * g.\n *\n * Adds.\n */\nint\nf(void);\n[[deprecated("Use h.")]] int g();',
    ),
  );
  expect(found.get('f')).toEqual({ message: 'Use g.', place: 'lib.h:8' });
  expect(found.get('f_ptsz')).toEqual(found.get('f'));
  expect(found.get('g')).toEqual({ message: 'Use h.', place: 'lib.h:9' });
});

test('refuses what is no header', () => {
  expect(() => readHeaderDeprecations([tempTree()])).toThrow(/--deprecated-from: there is no file/);
  expect(() => read('\x7fELF\0\0')).toThrow(/is not text/);
  expect(() => read('')).toThrow(/is empty/);
});

test('finds a toolkit by its variables, by nvcc, or in its usual place', () => {
  const root = tempTree({
    'a/include/cuda.h': '',
    'b/bin/nvcc': '',
    'b/targets/x86_64-linux/include/cudaGL.h': '',
  });
  const [a, b, PATH] = ['a/include/cuda.h', 'b/targets/x86_64-linux/include/cudaGL.h', 'b/bin'].map((path) =>
    join(root, path),
  );
  expect(findCudaHeaders(toolkitRoots({ CUDA_HOME: root, CUDA_PATH: join(root, 'a'), PATH }))).toEqual([a]);
  expect(findCudaHeaders(toolkitRoots({ PATH }))).toEqual([b]);
  expect(findCudaHeaders([root])).toEqual([]);
});
