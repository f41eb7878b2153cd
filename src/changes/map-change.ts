// Turns changed lines into the blocks of machine code that they became.
import type { BinaryCoverage } from '../coverage/binary-coverage.js';
import { readText } from '../support/files.js';
import { mayHaveLines } from '../symbolize/lines.js';
import { readFunctionSymbols } from '../symbolize/symbols.js';
import { readElf } from '../target/elf.js';
import { isNativeSource } from '../target/source-files.js';
import { lineTablesOf, type LineTable } from './by-lines.js';
import { functionsAround } from './by-symbols.js';
import type { ChangedFile, Hunk } from './diff.js';

export interface Place {
  covered: BinaryCoverage;
  address: number;
}

export interface ChangedLine {
  file: string;
  line: number;
  /** Empty if its code was not found. */
  blocks: Place[];
}

export interface MappedChange {
  /** With `symbols`, a line stands for the entry of its whole function. */
  by: 'lines' | 'symbols' | null;
  lines: ChangedLine[];
}

/** How far from a deletion, or from a part of a longer statement, its code is looked for. */
const NEARBY = [0, -1, 1, -2, 2, 3];
const SCRIPT = /(?<!\.d)\.[cm]?[jt]s$/;
const NOT_SHIPPED = /(^|\/)(tests?|__tests__|examples?|scripts)\/|\.(test|spec|config)\./;
const NO_CODE = /^\s*($|\/\/|\/\*.*\*\/\s*$|\/\*[^*]*\**[^/]*$|\*(\s|\/|$))/;

const hasCode = ({ texts }: Hunk) => !texts.every((text) => NO_CODE.test(text));
const nearby = ({ start }: Hunk) => NEARBY.map((distance) => start + distance);

function blocksAt(covered: BinaryCoverage, addresses: number[]): Place[] {
  const starts = addresses.flatMap((address) => {
    const range = covered.binary.functions.around(address);
    if (!range) return [];
    // In a large binary the blocks would otherwise be watched only from the function's second run on.
    covered.enter(range.start);
    const blocks = covered.outlines(range);
    const block =
      blocks.length === 1 ? blocks[0] : blocks.find(({ instructions }) => instructions.includes(address));
    return block?.address ?? [];
  });
  return [...new Set(starts)].map((address) => ({ covered, address }));
}

/** The hunk's lines that have code. If none has, a change within a function counts for the nearest line that has. */
function byLines(hunk: Hunk, table: LineTable | undefined): [line: number, addresses: number[]][] {
  const own = hunk.lines.filter((line) => table?.has(line));
  if (own.length > 0) return own.map((line) => [line, table!.get(line)!]);
  const isWithin = hunk.texts.every((text) => /^(\s|$)/.test(text));
  const neighbour = isWithin ? nearby(hunk).find((line) => table?.has(line)) : undefined;
  return neighbour === undefined ? [] : [[hunk.start, table!.get(neighbour)!]];
}

type Finder = (file: ChangedFile, hunk: Hunk) => [line: number, addresses: number[]][];

async function finderFor({ path }: BinaryCoverage, files: ChangedFile[]) {
  const sections = readElf(path)?.sections ?? [];
  const wanted = (file: ChangedFile) =>
    new Set(file.hunks.flatMap((hunk) => [...hunk.lines, ...nearby(hunk)]));
  const tables = mayHaveLines(sections)
    ? await lineTablesOf(path, new Map(files.map((file) => [file, wanted(file)])))
    : undefined;
  if (tables?.size) {
    const find: Finder = (file, hunk) => byLines(hunk, tables.get(file));
    return { by: 'lines', find } as const;
  }
  const symbols = readFunctionSymbols(path, sections);
  const sources = new Map(files.map((file) => [file, readText(file.path).split(/\r?\n/)]));
  const find: Finder = (file, { lines, start }) => {
    const source = sources.get(file)!;
    const withCode = lines.filter((line) => !NO_CODE.test(source[line - 1] ?? ''));
    // A deletion lies in the function of the line before it, which may be that function's head.
    const places = withCode.length > 0 ? withCode : [start - 1];
    return places.map((line) => [line, functionsAround(source, line, symbols)]);
  };
  return { by: 'symbols', find } as const;
}

/** Comments and files that hold no code are left out. JavaScript has no blocks, so its lines stay unmapped. */
export async function mapChange(changed: ChangedFile[], binaries: BinaryCoverage[]): Promise<MappedChange> {
  const files = changed
    .filter(({ name }) => isNativeSource(name) || (SCRIPT.test(name) && !NOT_SHIPPED.test(name)))
    .map((file) => ({ ...file, hunks: file.hunks.filter(hasCode) }));
  const native = files.filter(({ name, hunks }) => isNativeSource(name) && hunks.length > 0);
  const finders = [];
  for (const covered of native.length > 0 ? binaries : [])
    finders.push({ covered, ...(await finderFor(covered, native)) });

  const mapped: MappedChange = { by: null, lines: [] };
  for (const file of files)
    for (const hunk of file.hunks) {
      const found = new Map<number, Place[]>();
      for (const { covered, by, find } of native.includes(file) ? finders : [])
        for (const [line, addresses] of find(file, hunk)) {
          const blocks = blocksAt(covered, addresses);
          if (blocks.length === 0) continue;
          found.set(line, [...(found.get(line) ?? []), ...blocks]);
          if (mapped.by !== 'symbols') mapped.by = by;
        }
      if (found.size === 0)
        for (const line of hunk.lines.length > 0 ? hunk.lines : [hunk.start]) found.set(line, []);
      for (const [line, blocks] of found) mapped.lines.push({ file: file.name, line, blocks });
    }
  return mapped;
}
