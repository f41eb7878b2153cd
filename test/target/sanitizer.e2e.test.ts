import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/support/usage-error.js';
import { sanitizerOf } from '../../src/target/sanitizer.js';
import { drive } from '../detect/checks/memory/harness.js';
import { addonPath, ROOT } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';
import { ADDON, fileOf, library, renamed } from './library.js';

test('an ordinary binary needs nothing', () => {
  expect(sanitizerOf([addonPath('rows'), fileOf('not a binary')])).toBeUndefined();
});

test('of several binaries, one with ASan decides', () => {
  const sanitizer = sanitizerOf(['rows', 'undefined_ubsan', 'rows_asan'].map(addonPath));
  expect(sanitizer).toMatchObject({ name: 'asan', preload: [expect.stringContaining('asan')] });
  expect(sanitizer!.read).toEqual(sanitizer!.preload);
});

test('a runtime that is not installed is named', () => {
  const binary = fileOf(renamed(library(ADDON, '-fsanitize=address'), 'libasan.so.', 'libasan.x'));
  expect(() => sanitizerOf([binary])).toThrow(UsageError);
  expect(() => sanitizerOf([binary])).toThrow(/-fsanitize=address.*libasan\.x was not found/);
});

test.each(['address', 'thread'])('a binary that is only linked with -fsanitize=%s is refused', (sanitize) => {
  const flag = `-fsanitize=${sanitize}`;
  const [object, binary] = ['addon.o', 'addon.node'].map((name) => join(scratch(), name));
  execFileSync('cc', ['-c', '-fPIC', '-xc', '-', '-o', object], { input: ADDON });
  execFileSync('cc', ['-shared', '-Wl,--no-as-needed', flag, object, '-o', binary]);
  expect(() => sanitizerOf([binary])).toThrow(
    `addon.node is linked with ${flag} but was not compiled with it`,
  );
  expect(sanitizerOf([binary, fileOf(library(ADDON, flag))])).toBeDefined();
});

const clangRuntime = spawnSync('clang', ['-print-file-name=libclang_rt.asan-x86_64.so'], {
  encoding: 'utf8',
});

describe.skipIf(!clangRuntime.stdout?.startsWith('/'))('a confined clang build', () => {
  test.each([
    ['address', 'rows.c', 'addon.initial("name")', 'use-after-free'],
    ['undefined', 'undefined.c', 'addon.twice(2 ** 30)', 'undefined-behaviour'],
    ['address,undefined', 'undefined.c', 'addon.twice(2 ** 30)', 'undefined-behaviour'],
  ])('with -fsanitize=%s reports its fault', (sanitize, source, trigger, kind) => {
    const binary = join(scratch(), 'addon.node');
    execFileSync('clang', [
      ...['-shared', '-fPIC', '-DFIXED=0', `-fsanitize=${sanitize}`, '-o', binary],
      `-I${join(process.execPath, '../../include/node')}`,
      join(ROOT, 'test/fixtures/addons', source),
    ]);
    const { diagnosis, exit } = drive(binary, trigger);
    expect(diagnosis, exit.output).toMatchObject({ kind, site: expect.stringContaining('addon.node+0x') });
  });
});
