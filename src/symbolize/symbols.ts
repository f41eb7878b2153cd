import { withElfFile } from '../target/elf-file.js';
import type { Section } from '../target/elf.js';

/** Names the function that holds an offset. */
export type SymbolTable = (offset: number) => string | undefined;

const STT_FUNC = 2;

/** Only a function whose own extent holds the offset names it: the nearest one before may be any other. */
export function readSymbolTable(path: string, sections: Section[], dynamicOnly: boolean): SymbolTable {
  const named = (name: string) => sections.find((section) => section.name === name);
  const full = dynamicOnly ? undefined : named('.symtab');
  const [symbols, strings] = full ? [full, named('.strtab')] : [named('.dynsym'), named('.dynstr')];
  const table =
    symbols &&
    strings &&
    withElfFile(path, ({ read, wide }) => ({ wide, rows: read(symbols.offset, symbols.size) }));
  if (!table) return () => undefined;

  const { wide, rows } = table;
  return (offset) => {
    for (let at = 0; at < rows.bytes.length; at += wide ? 24 : 16) {
      const into = offset - rows.word(at + 4, at + 8);
      if (into < 0 || into >= rows.word(at + 8, at + 16)) continue;
      if (rows.uint(at + (wide ? 4 : 12), 1) % 16 !== STT_FUNC) continue;
      return withElfFile(path, ({ read }) => read(strings.offset + rows.uint(at, 4), 4096).text(0));
    }
    return undefined;
  };
}
