import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sanitizerFault } from '../../../../src/detect/checks/sanitizer/faults.js';
import { readSanitizerReport } from '../../../../src/detect/checks/sanitizer/report.js';

const linesOf = (name: string) =>
  readFileSync(join(import.meta.dirname, 'logs', `${name}.log`), 'utf8').split('\n');
const judge = (lines: string[], signal = 'SIGABRT') =>
  sanitizerFault({ signal, output: lines.join('\n'), lines, phase: 'call', targetFrames: [] });

const ASAN = 'AddressSanitizer:';
const UBSAN = 'UndefinedBehaviorSanitizer:';
const TITLES = {
  'heap-overflow': `heap-overrun ${ASAN} heap-buffer-overflow, write of size 1, 0 bytes after 13-byte region`,
  'use-after-free': `use-after-free ${ASAN} heap-use-after-free, read of size 1, 2 bytes inside of 13-byte region`,
  'double-free': `double-free ${ASAN} double-free, 0 bytes inside of 13-byte region`,
  'bad-free': `invalid-free ${ASAN} free of an address that was never allocated, 1 bytes inside of 13-byte region`,
  'stack-overflow': `buffer-overrun ${ASAN} stack-buffer-overflow, read of size 1, beside the variable 'local'`,
  'global-overflow': `buffer-overrun ${ASAN} global-buffer-overflow, read of size 1, 0 bytes after global variable 'table'`,
  overlap: `undefined-behaviour ${ASAN} memcpy-param-overlap, 1 bytes inside of 13-byte region`,
  'signed-overflow': `undefined-behaviour ${UBSAN} signed integer overflow: 2147483647 + 1 cannot be represented in type 'int' (sanitized.c:37:32)`,
  division: `arithmetic ${UBSAN} division by zero (sanitized.c:39:32)`,
};

describe.each(['gcc', 'clang'])('the reports of %s', (compiler) => {
  test.each(Object.entries(TITLES))('%s has its title, and a site in the addon', (name, title) => {
    const { kind, message, site } = judge(linesOf(`${compiler}-${name}`))!;
    expect(`${kind} ${message}`).toBe(title);
    expect(site).toMatch(/ addon\.node\+0x[\da-f]+$/);
  });

  test('give the three stacks of a use after free', () => {
    const { frames, stacks, access } = readSanitizerReport(linesOf(`${compiler}-use-after-free`))!;
    const [allocated, freed, used] = [stacks.allocated, stacks.freed, frames].map(
      (stack) => stack.find(({ module }) => module === '/addon/addon.node')!.offset,
    );
    // The three lie in this order in one function.
    expect(allocated).toBeLessThan(freed);
    expect(freed).toBeLessThan(used);
    expect(access).toBe('read');
  });
});

test('a line that only looks like a report is none', () => {
  expect(judge(['query.sql:3: runtime error: no such table'])).toBeUndefined();
  expect(judge(linesOf('gcc-division'), 'SIGSEGV')).toBeUndefined();
});

test.each([
  ["a.c:3:9: runtime error: load of null pointer of type 'int'", true],
  ["a.c:3:9: runtime error: member access within null pointer of type 'struct row'", true],
  ['==7==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000010 (pc 0x7f01 bp 0x1 sp 0x2 T0)', true],
  [
    '==7==ERROR: AddressSanitizer: SEGV on unknown address 0x00006a5a0000 (pc 0x7f01 bp 0x1 sp 0x2 T0)',
    false,
  ],
  [
    '==7==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000 (pc 0x7f01 bp 0x1 sp 0x2 T0)\n' +
      '==7==Hint: this fault was caused by a dereference of a high value address (see register values below).',
    false,
  ],
])('%s is near null: %s', (headline, nearNull) => {
  const stack = linesOf('gcc-division').filter((line) => /^\s+#\d/.test(line));
  expect(judge([...headline.split('\n'), ...stack])).toMatchObject({ kind: 'segfault', nearNull });
});
