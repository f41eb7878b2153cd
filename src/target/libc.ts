import { readElf, type Elf } from './elf.js';

export type Libc = 'glibc' | 'musl';

/** Undefined when the binary does not tell. Android's libc has musl's plain name, and loads no better under glibc. */
export function libcOf({ needed, versions }: Elf): Libc | undefined {
  if (needed.some((name) => /^(libc\.musl-|ld-musl-|libc\.so$)/.test(name))) return 'musl';
  if (needed.includes('libc.so.6') || versions.some((name) => name.startsWith('GLIBC_'))) return 'glibc';
  return undefined;
}

let host: { libc: Libc | undefined } | undefined;

export function hostLibc(): Libc | undefined {
  if (!host) {
    const node = readElf(process.execPath);
    host = { libc: node && libcOf(node) };
  }
  return host.libc;
}
