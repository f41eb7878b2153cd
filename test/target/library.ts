import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempTree } from '../support/temp-tree.js';

/** The smallest Node-API addon. */
export const ADDON = `
  #include <stdio.h>
  void *napi_register_module_v1(void *env, void *exports) { if (!env) puts("no env"); return exports; }
`;

const built = new Map<string, Buffer>();

/** The bytes of a shared library compiled from C. */
export function library(source = ADDON, ...flags: string[]): Buffer {
  const key = JSON.stringify([source, flags]);
  if (!built.has(key)) {
    const folder = tempTree({ 'a.c': source });
    execFileSync('cc', ['-shared', '-fPIC', '-o', 'a.so', 'a.c', ...flags], { cwd: folder });
    built.set(key, readFileSync(join(folder, 'a.so')));
  }
  return Buffer.from(built.get(key));
}

/** The same bytes with one string changed for another that is no longer. */
export function renamed(bytes: Buffer, from: string, to: string): Buffer {
  return Buffer.from(bytes.toString('latin1').replaceAll(from, to.padEnd(from.length, '\0')), 'latin1');
}

/** An addon for the s390x architecture, as far as its header tells. */
export function foreignAddon(): Buffer {
  const bytes = library();
  bytes.writeUInt16LE(22, 18);
  return bytes;
}

export function fileOf(content: string | Buffer): string {
  return join(tempTree({ 'a.node': content }), 'a.node');
}
