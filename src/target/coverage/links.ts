// Where calls through a binary's procedure linkage table lead. Even its calls to itself often go that way.
import { withElfFile } from '../elf-file.js';
import { readElf } from '../elf.js';
import { PROCESSORS, type ProcessorName } from './processors.js';

export interface Links {
  /** The name of the symbol that a stub jumps to. */
  stubs: Map<number, string>;
  /** The address of each symbol that the binary defines. */
  exports: Map<string, number>;
}

/** The size of a symbol, and of a relocation. */
const ROW = 24;

export function readLinks(path: string, processor: ProcessorName): Links {
  const sections = readElf(path)?.sections ?? [];
  const links: Links = { stubs: new Map(), exports: new Map() };
  withElfFile(path, (file) => {
    const read = (wanted: string) => {
      const { offset = 0, size = 0 } = sections.find(({ name }) => name === wanted) ?? {};
      return file.read(offset, size);
    };
    const strings = read('.dynstr');
    const names = read('.dynsym')
      .records(ROW)
      .map((symbol) => {
        const name = strings.text(symbol.uint(0, 4));
        if (symbol.uint(6, 2) !== 0) links.exports.set(name, symbol.word(4, 8));
        return name;
      });
    const slots = new Map<number, string | undefined>();
    for (const table of ['.rela.plt', '.rela.dyn'].map(read))
      for (let at = 0; at < table.bytes.length; at += ROW) {
        const symbol = table.uint(at + 12, 4);
        if (symbol !== 0) slots.set(table.word(at, at), names[symbol]);
      }
    for (const { name, address } of sections.filter(({ name }) => /^\.plt(\.sec|\.got)?$/.test(name)))
      for (const [stub, slot] of PROCESSORS[processor].stubSlots(read(name).bytes, address)) {
        const symbol = slots.get(slot);
        if (symbol) links.stubs.set(stub, symbol);
      }
  });
  return links;
}
