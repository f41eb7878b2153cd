import { withElfFile } from '../../target/elf-file.js';
import type { Section } from '../../target/elf.js';

/** Names the function that holds an offset. */
export type SymbolTable = (offset: number) => string | undefined;

export interface FunctionSymbol {
  name: string;
  address: number;
}

const STT_FUNC = 2;

/** A table's rows, each known by its offset. Names are left in the file, since most are never needed. */
function openTable(path: string, sections: Section[], dynamicOnly: boolean) {
  const named = (name: string) => sections.find((section) => section.name === name);
  const full = dynamicOnly ? undefined : named('.symtab');
  const [symbols, strings] = full ? [full, named('.strtab')] : [named('.dynsym'), named('.dynstr')];
  if (!symbols || !strings) return undefined;
  return withElfFile(path, ({ read, wide }) => {
    const rows = read(symbols.offset, symbols.size);
    return {
      strings,
      end: rows.bytes.length,
      step: wide ? 24 : 16,
      nameAt: (at: number) => rows.uint(at, 4),
      addressAt: (at: number) => rows.word(at + 4, at + 8),
      sizeAt: (at: number) => rows.word(at + 8, at + 16),
      isFunction: (at: number) => rows.uint(at + (wide ? 4 : 12), 1) % 16 === STT_FUNC,
    };
  });
}

/** Only a function whose own extent holds the offset names it: the nearest one before may be any other. */
export function readSymbolTable(path: string, sections: Section[], dynamicOnly: boolean): SymbolTable {
  const table = openTable(path, sections, dynamicOnly);
  if (!table) return () => undefined;
  return (offset) => {
    for (let at = 0; at < table.end; at += table.step) {
      const into = offset - table.addressAt(at);
      if (into < 0 || into >= table.sizeAt(at) || !table.isFunction(at)) continue;
      return withElfFile(path, ({ read }) => read(table.strings.offset + table.nameAt(at), 4096).text(0));
    }
    return undefined;
  };
}

/** The functions that the binary defines and names. */
export function readFunctionSymbols(path: string, sections: Section[]): FunctionSymbol[] {
  const table = openTable(path, sections, false);
  const names = table && withElfFile(path, ({ read }) => read(table.strings.offset, table.strings.size));
  if (!table || !names) return [];
  return Array.from({ length: table.end / table.step }, (_, row) => row * table.step)
    .filter((at) => table.isFunction(at) && table.sizeAt(at) > 0)
    .map((at) => ({ name: names.text(table.nameAt(at)), address: table.addressAt(at) }));
}
