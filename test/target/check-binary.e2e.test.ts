import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/support/usage-error.js';
import { checkBinary } from '../../src/target/check-binary.js';
import { fileOf, foreignAddon, library, renamed } from './library.js';

describe.runIf(process.platform === 'linux')('checkBinary', () => {
  test('accepts both ways to register', () => {
    const old = 'void napi_module_register(void *); void start(void) { napi_module_register(0); }';
    for (const bytes of [library(), library(old)]) expect(() => checkBinary(fileOf(bytes))).not.toThrow();
  });

  test.each<[string, () => string]>([
    ['does not exist', () => `${fileOf('')}.missing`],
    ['is empty', () => fileOf('')],
    ['not a compiled addon', () => fileOf('module.exports = 1')],
    ['git lfs pull', () => fileOf('version https://git-lfs.github.com/spec/v1\n')],
    ['Mach-O', () => fileOf(Buffer.from('cffaedfe07000001', 'hex'))],
    ['Windows', () => fileOf('MZ\0\0')],
    ['truncated', () => fileOf(library().subarray(0, 20))],
    ['truncated', () => fileOf(library().subarray(0, 2000))],
    ['s390x architecture', () => fileOf(foreignAddon())],
    ['musl', () => fileOf(renamed(library(), 'libc.so.6', 'libc.so'))],
    ['registers no module', () => fileOf(library('int answer(void) { return 42; }'))],
  ])('says: %s', (message, make) => {
    const path = make();
    expect(() => checkBinary(path)).toThrow(UsageError);
    expect(() => checkBinary(path)).toThrow(message);
  });
});
