import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readElf } from '../../src/target/elf.js';
import { ADDON, fileOf, library } from './library.js';

describe.runIf(process.platform === 'linux')('readElf', () => {
  test('reads what a library needs', () => {
    const path = fileOf(library(ADDON, '-Wl,-rpath,$ORIGIN/lib:/opt/lib'));
    const elf = readElf(path);
    expect(elf).toMatchObject({ machine: process.arch, class: 64, shared: true, truncated: false });
    expect(elf.needed).toContain('libc.so.6');
    expect(elf.runpath).toEqual([join(dirname(path), 'lib'), '/opt/lib']);
    expect(elf.versions).toContainEqual(expect.stringMatching(/^GLIBC_2\./));
    expect(elf.sections.find(({ name }) => name === '.text').size).toBeGreaterThan(0);
    expect(elf.symbols().imports).toContain('puts');
    expect(elf.symbols().exports).toContain('napi_register_module_v1');
  });

  test.each(['gnu', 'sysv'])(
    'finds the same symbols by the %s hash table without section headers',
    (style) => {
      const bytes = library(`${ADDON} int a, b, c, d;`, `-Wl,--hash-style=${style}`);
      const expected = readElf(fileOf(bytes)).symbols();
      bytes.writeUInt16LE(0, 60);
      const bare = readElf(fileOf(bytes));
      expect(bare.sections).toEqual([]);
      expect(bare.symbols()).toEqual(expected);
    },
  );

  test('gives nothing for other files', () => {
    const path = fileOf('hello');
    for (const other of [path, dirname(path), `${path}.missing`]) expect(readElf(other)).toBeUndefined();
  });

  test('survives any damage', () => {
    const original = library();
    const path = fileOf(original);
    const { sections } = readElf(path);
    const dynamic = sections.find(({ name }) => name === '.dynamic').offset;
    const place = fc.oneof(
      fc.integer({ min: 4, max: 63 }),
      fc.integer({ min: 64, max: 1500 }),
      fc.nat(400).map((at) => dynamic + at),
      fc.nat(2000).map((at) => original.length - 1 - at),
    );
    const damage = fc.array(fc.tuple(place, fc.oneof(fc.constant(255), fc.nat(255))), { size: 'medium' });
    const length = fc.oneof(fc.constant(original.length), fc.integer({ min: 4, max: original.length }));
    fc.assert(
      fc.property(damage, length, (changes, end) => {
        const bytes = Buffer.from(original);
        for (const [at, byte] of changes) bytes[at] = byte;
        writeFileSync(path, bytes.subarray(0, end));
        expect(readElf(path).symbols().exports).toBeInstanceOf(Array);
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});
