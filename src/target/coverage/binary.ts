import { statSync } from 'node:fs';
import { withElfFile } from '../elf-file.js';
import { readElf, type Elf, type Section } from '../elf.js';
import type { SwitchTables } from './code/instructions.js';
import { Functions, type Range } from './functions.js';
import { isKnownProcessor, type ProcessorName } from './processors.js';

export interface Code {
  processor: ProcessorName;
  text: Range;
  functions: Functions;
  code(range: Range): Buffer;
}

export interface Binary extends Code, SwitchTables {
  /** Device, inode and time of change, by which a child knows the file. */
  identity: BigUint64Array;
  /** The pages of its text. The hidden ones hold nothing else, so they need not be readable. */
  pages: Range & { fileOffset: number; hiddenStart: number; hiddenEnd: number };
}

const PAGE = 4096;
const CODE_SECTION = /^\.(text|init|fini|plt|iplt)($|\.)/;

/** These run the addon's code with signals blocked or taken over, in ways that native/coverage/signals.cc misses. */
const HIDES_SIGNALS =
  /^(timer_create|mq_notify|aio_(read|write|fsync)(64)?|lio_listio(64)?|getaddrinfo_a|pthread_attr_setsigmask_np|sigblock|sigsetmask|sighold|sigset|(__)?sysv_signal|bsd_signal)$/;

const pageBelow = (address: number) => address - (address % PAGE);
const pageAbove = (address: number) => pageBelow(address + PAGE - 1);

const sectionOf = ({ sections }: Elf, name: string) => sections.find((section) => section.name === name);

const bytesOf = (path: string, section: Section | undefined) =>
  section && withElfFile(path, (file) => file.read(section.offset, section.size).bytes);

/** A binary's functions, or the reason why they cannot be decoded. */
export function readCode(path: string, elf = readElf(path)): Code | string {
  if (!elf || elf.truncated) return 'it is not a whole ELF file';
  const processor = elf.machine;
  if (!isKnownProcessor(processor) || elf.class !== 64) return 'it is for neither x64 nor arm64';
  const [textSection, header, frames] = ['.text', '.eh_frame_hdr', '.eh_frame'].map((name) =>
    sectionOf(elf, name),
  );
  if (!textSection || !header || !frames) return 'it has no unwind tables';
  const [code, table, records] = [textSection, header, frames].map((section) => bytesOf(path, section));
  if (!code || !table || !records) return 'it cannot be read';
  const text = { start: textSection.address, end: textSection.address + code.length };
  if (text.end >= 2 ** 32 - PAGE) return 'its code lies beyond 4 GiB';
  const functions = new Functions(table, header.address, records, frames.address, text);
  if (functions.starts.length === 0) return 'it has no unwind tables';
  return {
    processor,
    text,
    functions,
    code: ({ start, end }) => code.subarray(start - text.start, end - text.start),
  };
}

/** A binary that can have coverage, or the reason why this one cannot. */
export function readBinary(path: string): Binary | string {
  const elf = readElf(path);
  const code = readCode(path, elf);
  if (!elf || typeof code === 'string') return code as string;
  if (elf.sections.some(({ name }) => /^\.go(\.|pclntab)/.test(name)))
    return "Go's runtime handles signals itself";
  const risky = elf.symbols().imports.find((name) => HIDES_SIGNALS.test(name));
  if (risky) return `it calls ${risky}, which may keep signals from the probe`;
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  if (!stats) return 'it cannot be read';

  const rodata = sectionOf(elf, '.rodata');
  const data = bytesOf(path, rodata) ?? Buffer.alloc(0);
  const dataStart = rodata?.address ?? 0;
  return {
    ...code,
    identity: BigUint64Array.of(stats.dev, stats.ino, stats.mtimeNs),
    pages: pagesOf(elf, sectionOf(elf, '.text')!, code.text),
    constantAt: (address) => data.subarray(address < dataStart ? data.length : address - dataStart),
  };
}

function pagesOf({ sections }: Elf, section: Section, text: Range): Binary['pages'] {
  const [start, end] = [pageBelow(text.start), pageAbove(text.end)];
  const holdsData = (page: number) =>
    page === 0 ||
    sections.some(
      ({ name, address, size }) =>
        address > 0 && address < page + PAGE && address + size > page && !CODE_SECTION.test(name),
    );
  const hiddenStart = holdsData(start) ? start + PAGE : start;
  const hiddenEnd = Math.max(hiddenStart, holdsData(end - PAGE) ? end - PAGE : end);
  return { start, end, fileOffset: pageBelow(section.offset), hiddenStart, hiddenEnd };
}
