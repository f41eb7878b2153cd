import { withElfFile } from './elf-file.js';
import { readElf } from './elf.js';

const MOST_BYTES = 2 ** 20;
const MOST_WORDS = 2000;

/** The strings in a binary that look like option keys or the names of modes. */
export function wordsOfBinary(path: string): string[] {
  const section = readElf(path)?.sections.find(({ name }) => name === '.rodata');
  const text =
    section &&
    withElfFile(path, (file) =>
      file.read(section.offset, Math.min(section.size, MOST_BYTES)).bytes.toString('latin1'),
    );
  return [...new Set(text?.match(/(?<![ -~])[A-Za-z][\w-]{1,23}(?=\0)/g))].slice(0, MOST_WORDS);
}
