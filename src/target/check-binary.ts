import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { cannotRead, isFile } from '../support/files.js';
import { UsageError } from '../support/usage-error.js';
import { readElf, type Elf } from './elf.js';
import { hostLibc, libcOf } from './libc.js';

const FORMATS = [
  { name: 'Linux (ELF)', magic: /^7f454c46/ },
  { name: 'macOS (Mach-O)', magic: /^(c[ef]faedfe|feedfac[ef]|cafebab[ef])/, platform: 'darwin' },
  { name: 'Windows (PE)', magic: /^4d5a/, platform: 'win32' },
];
const NATIVE_FORMAT = FORMATS.find(({ platform }) => platform === process.platform) ?? FORMATS[0];

const REBUILD = 'Rebuild it here, or use the build for this machine.';
const REGISTRATION = /^(napi|node)_(register_module_v\d+|module_register)$/;
const SYSTEM_LIBRARY = /^(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.|ld-)/;

/** Throws a UsageError when the file is no addon that this machine could load. */
export function checkBinary(path: string): void {
  const problem = binaryProblem(path);
  if (problem) throw new UsageError(problem);
}

/** What is wrong with the file, and the fix. */
export function binaryProblem(path: string): string | undefined {
  if (!existsSync(path)) return `${path} does not exist. Check the path, or build the addon first.`;
  if (!isFile(path)) return `${path} is not a regular file. Name a .node file.`;
  let start: Buffer;
  try {
    start = firstBytes(path);
  } catch (error) {
    return cannotRead(path, error).message;
  }
  if (start.length === 0) return `${path} is empty. Build or download it again.`;
  if (start.includes('git-lfs')) return `${path} is a Git LFS pointer, not the binary. Run git lfs pull.`;
  const format = FORMATS.find(({ magic }) => magic.test(start.toString('hex')));
  if (!format) return `${path} is not a compiled addon. Name a .node file that a build made, or a package.`;
  if (format !== NATIVE_FORMAT)
    return `${path} is built for ${format.name}, not for ${process.platform}. ${REBUILD}`;
  const elf = readElf(path);
  const problem = elf && elfProblem(elf);
  return problem && `${path} ${problem}`;
}

function elfProblem(elf: Elf): string | undefined {
  if (elf.truncated) return 'is truncated: it ends before its headers say. Build or download it again.';
  if (elf.machine !== process.arch.replace('mipsel', 'mips')) {
    return `is built for the ${elf.machine} architecture, but this Node is ${process.arch}. ${REBUILD}`;
  }
  // The other way round is left to the loader, since musl can load many glibc binaries.
  if (libcOf(elf) === 'musl' && hostLibc() === 'glibc') {
    return `is built for musl (Alpine) or Android, but this system has glibc. ${REBUILD}`;
  }
  if (!elf.shared)
    return 'is not a Node.js addon: it is no shared library. Name the .node file of the build.';
  const { imports, exports } = elf.symbols();
  const registers = [...imports, ...exports].some((name) => REGISTRATION.test(name));
  // A library that it links to may register on its behalf.
  if (!registers && elf.needed.every((name) => SYSTEM_LIBRARY.test(name))) {
    return 'is not a Node.js addon: it registers no module. Add NAPI_MODULE or NODE_API_MODULE, or name another file.';
  }
  return undefined;
}

function firstBytes(path: string): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(32);
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}
