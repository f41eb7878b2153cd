// The decoder needs no arm64 processor. scripts/test-arm64.sh runs the rest on one.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { BinaryCoverage } from '../../../src/target/coverage/binary-coverage.js';
import { readBinary, type Binary } from '../../../src/target/coverage/binary.js';
import { callersIn } from '../../../src/target/coverage/callers.js';
import { decodeFunction } from '../../../src/target/coverage/code/blocks.js';
import { constantsOf } from '../../../src/target/coverage/code/constants.js';
import { readFunctionSymbols } from '../../../src/report/symbolize/symbols.js';
import { readElf } from '../../../src/target/elf.js';
import { scratch } from '../../support/scratch.js';

const COMPILER = 'aarch64-linux-gnu-gcc';
const SOURCE = `#include <string.h>
int other(int);
int choose(int kind) {
  switch (kind) {
${Array.from({ length: 24 }, (_, at) => `    case ${at}: return other(${at * at}) * ${at + 2} + other(kind);`).join('\n')}
  }
  return 0;
}
int check(const char* text, unsigned magic, int count) {
  if (magic != 0x12345678) return other(1) + 1;
  if (count == 777) return choose(other(2)) + 2;
  return strcmp(text, "open sesame") ? other(3) + 3 : 0;
}`;

describe.skipIf(spawnSync(COMPILER, ['--version']).error).each(['-O0', '-O2'])(
  'arm64 code built with %s',
  (level) => {
    let path: string, binary: Binary;
    const startOf = (name: string) =>
      readFunctionSymbols(path, readElf(path)!.sections).find((symbol) => symbol.name === name)!.address;
    const blocksOf = (name: string) => decodeFunction(binary, binary.functions.around(startOf(name))!).blocks;

    beforeAll(() => {
      path = join(scratch(), 'arm64.node');
      execFileSync(COMPILER, [level, '-shared', '-fPIC', '-o', path, '-xc', '-'], { input: SOURCE });
      binary = readBinary(path) as Binary;
    });

    test('has the branches that objdump sees, and a block for each case', () => {
      const listing = execFileSync('aarch64-linux-gnu-objdump', ['--disassemble=check', path], {
        encoding: 'utf8',
      });
      const targets = [...listing.matchAll(/\t(?:b|bl|b\.\w+|cbn?z|tbn?z)\t(?:.*, )?([\da-f]+) </g)];
      const decoded = blocksOf('check').flatMap(({ instructions }) =>
        instructions.flatMap(({ target }) => target ?? []),
      );
      expect(decoded).toEqual(targets.map(([, address]) => parseInt(address, 16)));
      expect(blocksOf('choose').length).toBeGreaterThan(24);
    });

    test('gives up its constants', () => {
      const constants = [...constantsOf(binary, blocksOf('check')).values()];
      expect(constants.flatMap(({ numbers }) => numbers)).toEqual(expect.arrayContaining([0x12345678, 777]));
      expect(constants.flatMap(({ strings }) => strings)).toContain('open sesame');
    });

    test('shows who calls whom through the linkage table', () => {
      const callers = callersIn(new BinaryCoverage(path, binary, () => true));
      expect([...callers.get(startOf('choose'))!]).toEqual([startOf('check')]);
    });
  },
);
