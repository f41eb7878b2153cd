import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CHECKS } from '../../../src/detect/checks/registry.js';
import { diagnose } from '../../../src/detect/crash/diagnose.js';
import type { ExitInfo } from '../../../src/protocol/exit-info.js';
import { LOG_NAMES, readLog } from './logs.js';

const context = { checks: CHECKS, isTarget: (module: string) => module.endsWith('.node') };
const judge = (exit: Partial<ExitInfo>) => diagnose({ output: '', phase: 'call', ...exit }, context);
const aborted = (output: string) => judge({ signal: 'SIGABRT', output });
const recorded = (name: string) => readLog(name).exit;
const withRecord = (name: string, change: Partial<ExitInfo['record']>) =>
  judge({ ...recorded(name), record: { ...recorded(name).record!, ...change } });
const asserted = (expression: string, line = 1) =>
  aborted(`node: ../src/a.c:${line}: f: Assertion \`${expression}' failed.\n`);

describe.each(LOG_NAMES)('the log %s', (name) => {
  const { exit, title, excuse } = readLog(name);

  test('has its title', () => {
    const { kind, message, note } = judge(exit);
    // A * in a title stands for an address, which differs in each recording.
    const shown = `${kind}: ${message}`.replaceAll('\n', '\\n').replace(/0x[57][\da-f]{11}\b/, '*');
    expect(shown).toBe(title);
    expect(note).toBe(excuse);
  });

  test('means the same after other crashes were logged', () => {
    if (exit.output === '') return expect(judge({ ...exit, output: 'noise\n' })).toEqual(judge(exit));
    const noise = `${'x'.repeat(200_000)}\n${recorded('glibc-assert').output}${recorded('rust-index').output}\n\n`;
    expect(judge({ ...exit, output: noise + exit.output })).toEqual(judge(exit));
  });
});

describe('sites', () => {
  test('differ between the recorded faults', () => {
    const sameByDesign = /node2[24]|exit-three|invalid-free|panic-abort/;
    const sites = LOG_NAMES.filter((name) => !sameByDesign.test(name)).map(
      (name) => judge(recorded(name)).site,
    );
    expect(new Set(sites).size).toBe(sites.length);
  });

  test.each(['napi-fatal', 'v8-empty-maybe', 'v8-check'])('of %s are alike on each Node', (name) => {
    const sites = [20, 22, 24].map((major) => judge(recorded(`${name}-node${major}`)).site);
    expect(new Set(sites).size).toBe(1);
  });

  test("of a check in Node outlast a shift of Node's lines", () => {
    expect(judge(recorded('node-check-node22')).site).toBe(judge(recorded('node-check-node20')).site);
  });

  test.each(['glibc-assert', 'libstdcxx-assert', 'node-check-node20', 'rust-index', 'rust-cannot-unwind'])(
    'of %s need no record',
    (name) => expect(judge({ ...recorded(name), record: undefined })).toEqual(judge(recorded(name))),
  );

  test('do not depend on the address', () => {
    expect(withRecord('null-read', { address: 0x123456789n }).site).toBe(judge(recorded('null-read')).site);
  });

  test('name the target when libc faults', () => {
    expect(judge(recorded('null-in-libc')).site).toMatch(/^segfault faults\.node\+0x[\da-f]+$/);
  });

  test('tell apart two callers of one thrower', () => {
    const { frames } = recorded('uncaught-out-of-range').record!;
    const caller = frames.findIndex((frame) => context.isTarget(frame.module)) + 2;
    const other = withRecord('uncaught-out-of-range', {
      frames: frames.with(caller, { ...frames[caller]!, offset: 1 }),
    });
    const first = judge(recorded('uncaught-out-of-range'));
    expect(other.site).not.toBe(first.site);
    expect(other.cause).toBe(first.cause);
  });

  test('of a recursion do not depend on which frame overflowed', () => {
    const { frames } = recorded('recursion').record!;
    const sites = [0, 1, 2, 3].map((start) => withRecord('recursion', { frames: frames.slice(start) }).site);
    expect(new Set(sites).size).toBe(1);
  });
});

describe('causes', () => {
  test.each([
    ['key_len == 32', 'nonce.length == NONCE_BYTES'],
    ['key.size() == 32', 'nonce.size() == NONCE_BYTES'],
    ['napi_get_cb_info(env, info, &argc) == napi_ok', 'napi_typeof(env, argv[0], f(x)) == napi_ok'],
    ['argv[0] != NULL && "no key"', 'argv[2] != NULL && "no nonce"'],
  ])('join %s and %s', (one, other) => {
    expect(asserted(one, 1).cause).toBe(asserted(other, 2).cause);
    expect(asserted(one, 1).site).not.toBe(asserted(other, 2).site);
  });

  test('keep a failed status apart from a wrong length', () => {
    const causes = ['status == napi_ok', 'length == 32', 'length < 32'].map((text) => asserted(text).cause);
    expect(new Set(causes).size).toBe(3);
  });

  test('of panics leave out values and thread names', () => {
    const [one, other] = [
      "thread 'a' panicked at src/lib.rs:3:1:\nbyte index 5 is out of bounds of `abc`\n",
      "thread 'b' (7) panicked at src/lib.rs:3:1:\nbyte index 90 is out of bounds of `free(): x`\n",
    ].map(aborted);
    expect(one).toMatchObject({ kind: 'panic', site: other!.site, cause: other!.cause });
  });
});

describe('formats of other runtimes', () => {
  test.each([
    ['Assertion failed: n > 0 (../src/a.c: parse: 12)', 'assertion a.c:12'],
    ["thread '<unnamed>' panicked at 'one\ntwo', src/lib.rs:4:5\nnote: run with", 'panic src/lib.rs:4'],
    ['fatal runtime error: failed to initiate panic, error 5', 'panic'],
    [
      'libc++abi: terminating due to uncaught exception of type Napi::Error: no',
      'uncaught-exception Napi::Error',
    ],
    ["node: malloc.c:2617: sysmalloc: Assertion `old_top == 0' failed.", 'heap-corruption'],
  ])('%s', (output, site) => expect(aborted(`${output}\n`).site).toBe(site));
});

describe('excuses', () => {
  test.each([
    [{ limit: 'memory', signal: 'SIGKILL' }, 'runaway-memory'],
    [{ limit: 'disk', signal: 'SIGKILL' }, 'disk'],
    [{ limit: 'threads', signal: 'SIGKILL' }, 'threads'],
    [{ signal: 'SIGXFSZ' }, 'disk'],
  ] as const)('%o is a note', (exit, note) => {
    expect(judge(exit)).toMatchObject({ note, excuse: expect.any(String) });
  });

  test('a hang has none', () => {
    expect(judge({ limit: 'time', signal: 'SIGKILL' })).toEqual({
      kind: 'hang',
      message: expect.any(String),
      site: 'hang',
      cause: 'hang',
    });
  });

  test.each([
    { signal: 'SIGKILL' },
    { signal: 'SIGSYS' },
    { signal: 'SIGABRT', output: 'open: Permission denied\n' },
    {
      signal: 'SIGABRT',
      output: 'FATAL ERROR: invalid array length Allocation failed - JavaScript heap out of memory\n',
    },
  ])('%o has none, since it does not show that we caused it', (exit) => {
    expect(judge(exit).excuse).toBeUndefined();
  });
});

test('a logged assertion does not explain a segfault', () => {
  expect(judge({ signal: 'SIGSEGV', output: recorded('glibc-assert').output }).kind).toBe('segfault');
});

test('a null pointer deep in a recursion is no overflow', () => {
  expect(withRecord('recursion', { address: 0n }).kind).toBe('segfault');
});

test('any output gives a bounded message', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constant('y'.repeat(3000)),
    fc.constantFrom(...LOG_NAMES.flatMap((name) => recorded(name).output.split(/(?<=\n|: )/))),
  );
  const bounded = fc.property(fc.array(piece), (pieces) => aborted(pieces.join('')).message.length <= 500);
  fc.assert(bounded, { seed: 1, numRuns: 300 });
});

test.each([
  ['null-read', true],
  ['null-field-write', true],
  ['wild-read', false],
  ['non-canonical', false],
])('%s is near null: %s', (name, nearNull) => {
  expect(diagnose(readLog(name).exit, context).nearNull).toBe(nearNull);
});

test("glibc's own assertions are told as such, but those of its allocator stay heap corruption", () => {
  const said = (place: string) => aborted(`Fatal glibc error: ${place}: assertion failed: owner == 0\n`);
  expect(said('pthread_mutex_lock.c:94 (___pthread_mutex_lock)')).toMatchObject({
    kind: 'assertion',
    message: 'assertion failed: owner == 0 (pthread_mutex_lock.c:94)',
  });
  expect(said('malloc.c:2599 (sysmalloc)').kind).toBe('heap-corruption');
});
