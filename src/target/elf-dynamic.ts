import type { Chunk, ElfFile } from './elf-file.js';

export interface Segment {
  type: number;
  offset: number;
  address: number;
  fileSize: number;
}

export interface DynamicSymbols {
  imports: string[];
  exports: string[];
}

export const PT_LOAD = 1;
const PT_DYNAMIC = 2;

const TAGS = {
  needed: 1,
  hash: 4,
  strings: 5,
  symbols: 6,
  stringsSize: 10,
  rpath: 15,
  runpath: 29,
  gnuHash: 0x6ffffef5,
  versionNeeds: 0x6ffffffe,
};

/** Bounds on what a damaged file can make us read; real ones are far below them. */
const TABLE_BYTES = 16 * 1024;
const MOST_SYMBOLS = 250_000;

/** The dynamic section, found as the loader finds it, so that it works without section headers. */
export class DynamicTable {
  private readonly rows: { tag: number; value: number }[];
  private readonly strings: Chunk;

  constructor(
    private readonly file: ElfFile,
    private readonly segments: Segment[],
  ) {
    const segment = segments.find(({ type }) => type === PT_DYNAMIC);
    const rows = file
      .read(segment?.offset ?? 0, Math.min(segment?.fileSize ?? 0, TABLE_BYTES))
      .records(file.wide ? 16 : 8)
      .map((row) => ({ tag: row.word(0, 0), value: row.word(4, 8) }));
    const end = rows.findIndex(({ tag }) => tag === 0);
    this.rows = end < 0 ? rows : rows.slice(0, end);
    this.strings = this.read('strings', this.values('stringsSize')[0] ?? 0);
  }

  texts(tag: 'needed' | 'rpath' | 'runpath'): string[] {
    return this.values(tag).map((at) => this.strings.text(at));
  }

  /** The symbol versions that it needs, such as `GLIBC_2.34`. */
  versions(): string[] {
    const table = this.read('versionNeeds', TABLE_BYTES);
    const names = new Set<number>();
    for (const library of chain(table, 0)) {
      for (const need of chain(table, library + table.uint(library + 8, 4)))
        names.add(table.uint(need + 8, 4));
    }
    return [...names].map((at) => this.strings.text(at)).filter(Boolean);
  }

  /** `known` is the table's length, where a section header tells it. */
  symbols(known?: number): DynamicSymbols {
    const size = this.file.wide ? 24 : 16;
    const count = Math.min(known ?? this.countByHashTable(), MOST_SYMBOLS);
    const symbols: DynamicSymbols = { imports: [], exports: [] };
    for (const row of this.read('symbols', count * size).records(size)) {
      const name = this.strings.text(row.uint(0, 4));
      const section = row.uint(this.file.wide ? 6 : 14, 2);
      if (name) symbols[section === 0 ? 'imports' : 'exports'].push(name);
    }
    return symbols;
  }

  private countByHashTable(): number {
    const classic = this.read('hash', 8).uint(4, 4);
    if (classic > 0) return classic;
    // The GNU table does not store the count: it ends with the chain of the highest bucket.
    const table = this.read('gnuHash', MOST_SYMBOLS * 12);
    const firstHashed = table.uint(4, 4);
    const buckets = 16 + table.uint(8, 4) * (this.file.wide ? 8 : 4);
    const chains = Math.min(buckets + table.uint(0, 4) * 4, table.bytes.length);
    let last = 0;
    for (let at = buckets; at < chains; at += 4) last = Math.max(last, table.uint(at, 4));
    if (last < firstHashed) return firstHashed;
    while (last < MOST_SYMBOLS && table.uint(chains + (last - firstHashed) * 4, 4) % 2 === 0) last++;
    return last + 1;
  }

  private values(tag: keyof typeof TAGS): number[] {
    return this.rows.filter((row) => row.tag === TAGS[tag]).map((row) => row.value);
  }

  private read(tag: keyof typeof TAGS, length: number): Chunk {
    const address = this.values(tag)[0] ?? -1;
    const segment = this.segments.find(
      (each) => each.type === PT_LOAD && address >= each.address && address < each.address + each.fileSize,
    );
    return segment
      ? this.file.read(address - segment.address + segment.offset, length)
      : this.file.read(0, 0);
  }
}

/** Version records are 16 bytes long, and end with the distance to the next. */
function* chain(table: Chunk, start: number): Generator<number> {
  for (let at = start, step = 16; step >= 16 && at < table.bytes.length; at += step) {
    yield at;
    step = table.uint(at + 12, 4);
  }
}
