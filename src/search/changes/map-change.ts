// Turns changed lines into the blocks of machine code that they became.
import type { BinaryCoverage } from '../../target/coverage/binary-coverage.js';
import { mayHaveLines } from '../../report/symbolize/lines.js';
import { readFunctionSymbols } from '../../report/symbolize/symbols.js';
import { readElf } from '../../target/elf.js';
import { isNativeSource } from '../../target/source-files.js';
import { lineTablesOf, type LineTable } from './by-lines.js';
import { functionsAround } from './by-symbols.js';
import type { ChangedFile } from './diff.js';
import { editsIn, type Edit, type EditedFile } from './edits.js';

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

const SCRIPT = /(?<!\.d)\.[cm]?[jt]s$/;
const NOT_SHIPPED = /(^|\/)(tests?|__tests__|examples?|scripts)\/|\.(test|spec|config)\./;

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

type Found = [line: number, addresses: number[]][];
type Finder = (file: EditedFile, edit: Edit) => Found;

/** The line table has the last word on what is code. A change of code that has none of its own counts for the nearest. */
function byLines({ lines, start, withCode, seemsCode, nearby }: Edit, table: LineTable | undefined): Found {
  const own = lines.filter((line) => table?.has(line));
  if (own.length > 0) return own.map((line) => [line, table!.get(line)!]);
  const neighbour = seemsCode ? nearby.find((line) => table?.has(line)) : undefined;
  return neighbour === undefined ? [] : [[withCode[0] ?? start, table!.get(neighbour)!]];
}

async function finderFor({ path }: BinaryCoverage, files: EditedFile[]) {
  const sections = readElf(path)?.sections ?? [];
  const wanted = ({ edits }: EditedFile) =>
    new Set(edits.flatMap(({ lines, nearby }) => [...lines, ...nearby]));
  const tables = mayHaveLines(sections)
    ? await lineTablesOf(path, new Map(files.map((file) => [file, wanted(file)])))
    : undefined;
  if (tables?.size) {
    const find: Finder = (file, edit) => byLines(edit, tables.get(file));
    return { by: 'lines', find } as const;
  }
  const symbols = readFunctionSymbols(path, sections);
  const find: Finder = ({ code }, { withCode, start, seemsCode }) => {
    // A deletion lies in the function of the line before it, which may be that function's head.
    const places = withCode.length > 0 || !seemsCode ? withCode : [start - 1];
    return places.map((line) => [line, functionsAround(code, line, symbols)]);
  };
  return { by: 'symbols', find } as const;
}

/** Comments and files that hold no code are left out. JavaScript has no blocks, so its lines stay unmapped. */
export async function mapChange(changed: ChangedFile[], binaries: BinaryCoverage[]): Promise<MappedChange> {
  const files = changed
    .filter(({ name }) => isNativeSource(name) || (SCRIPT.test(name) && !NOT_SHIPPED.test(name)))
    .map((file) => editsIn(file, isNativeSource(file.name) ? 'native' : 'script'));
  const native = files.filter(({ name, edits }) => isNativeSource(name) && edits.length > 0);
  const finders = [];
  for (const covered of native.length > 0 ? binaries : [])
    finders.push({ covered, ...(await finderFor(covered, native)) });

  const mapped: MappedChange = { by: null, lines: [] };
  for (const file of files)
    for (const edit of file.edits) {
      const found = new Map<number, Place[]>();
      for (const { covered, by, find } of native.includes(file) ? finders : [])
        for (const [line, addresses] of find(file, edit)) {
          const blocks = blocksAt(covered, addresses);
          if (blocks.length === 0) continue;
          found.set(line, [...(found.get(line) ?? []), ...blocks]);
          if (mapped.by !== 'symbols') mapped.by = by;
        }
      if (found.size === 0 && edit.seemsCode)
        for (const line of edit.withCode.length > 0 ? edit.withCode : [edit.start]) found.set(line, []);
      for (const [line, blocks] of found) mapped.lines.push({ file: file.name, line, blocks });
    }
  return mapped;
}
