import { dirname, resolve } from 'node:path';
import { DynamicTable, PT_LOAD, type DynamicSymbols, type Segment } from './elf-dynamic.js';
import { withElfFile, type Chunk, type ElfFile } from './elf-file.js';

export interface Section {
  name: string;
  type: number;
  address: number;
  offset: number;
  size: number;
}

export interface Elf {
  /** As `process.arch` names it. */
  machine: string;
  class: 32 | 64;
  /** Not an object file, a core dump or a fixed-address executable. */
  shared: boolean;
  /** The file ends before something that the loader would map. */
  truncated: boolean;
  needed: string[];
  /** RUNPATH, or else RPATH, with `$ORIGIN` expanded. */
  runpath: string[];
  sections: Section[];
  /** The symbol versions that it needs: `GLIBC_2.34`, `GLIBCXX_3.4.29`. */
  versions: string[];
  /** Read on first use. */
  symbols(): DynamicSymbols;
}

const MACHINES: Record<number, string> = {
  3: 'ia32',
  8: 'mips',
  20: 'ppc',
  21: 'ppc64',
  22: 's390x',
  40: 'arm',
  62: 'x64',
  183: 'arm64',
  243: 'riscv64',
  258: 'loong64',
};
const ET_DYN = 3;
const SHT_DYNSYM = 11;

/** Reads only headers. Undefined when the file is unreadable or not ELF; a damaged one gives what it has. */
export function readElf(path: string): Elf | undefined {
  return withElfFile(path, (file) => {
    const header = file.read(0, 64);
    const { segments, complete } = readSegments(file, header);
    const sections = readSections(file, header);
    const dynamic = new DynamicTable(file, segments);
    const machine = header.uint(18, 2);
    const origin = dirname(resolve(path));
    const table = sections.find(({ type }) => type === SHT_DYNSYM);
    const symbolCount = table && Math.floor(table.size / (file.wide ? 24 : 16));
    let symbols: DynamicSymbols | undefined;
    return {
      machine: MACHINES[machine] ?? `machine ${machine}`,
      class: file.wide ? 64 : 32,
      shared: header.uint(16, 2) === ET_DYN,
      truncated: !complete,
      needed: dynamic.texts('needed'),
      runpath: (dynamic.texts('runpath')[0] ?? dynamic.texts('rpath')[0] ?? '')
        .split(':')
        .filter(Boolean)
        .map((folder) => resolve(folder.replace(/\$ORIGIN\b|\$\{ORIGIN\}/g, () => origin))),
      sections,
      versions: dynamic.versions(),
      symbols() {
        symbols ??= withElfFile(path, (again) => new DynamicTable(again, segments).symbols(symbolCount));
        return symbols ?? { imports: [], exports: [] };
      },
    };
  });
}

function readSegments(file: ElfFile, header: Chunk): { segments: Segment[]; complete: boolean } {
  const size = file.wide ? 56 : 32;
  const count = header.uint(file.wide ? 56 : 44, 2);
  const segments = file
    .read(header.word(28, 32), count * size)
    .records(size)
    .map((row) => ({
      type: row.uint(0, 4),
      offset: row.word(4, 8),
      address: row.word(8, 16),
      fileSize: row.word(16, 32),
    }));
  const complete =
    header.bytes.length === 64 &&
    segments.length === count &&
    segments.every(({ type, offset, fileSize }) => type !== PT_LOAD || offset + fileSize <= file.size);
  return { segments, complete };
}

function readSections(file: ElfFile, header: Chunk): Section[] {
  const size = file.wide ? 64 : 40;
  const rows = file.read(header.word(32, 40), header.uint(file.wide ? 60 : 48, 2) * size).records(size);
  const nameTable = rows[header.uint(file.wide ? 62 : 50, 2)];
  const names = file.read(nameTable?.word(16, 24) ?? 0, nameTable?.word(20, 32) ?? 0);
  return rows.map((row) => ({
    name: names.text(row.uint(0, 4)),
    type: row.uint(4, 4),
    address: row.word(12, 16),
    offset: row.word(16, 24),
    size: row.word(20, 32),
  }));
}
