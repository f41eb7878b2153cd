import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder of binding-fuzz's own package.json. */
export const PRODUCT_ROOT = resolve(fileURLToPath(new URL('../..', import.meta.url)));

export const ADDON = 'probe.node';
export const LAUNCHER = 'launcher';

/** The name of this machine's folder under prebuilds/, such as `linux-x64-glibc`. */
export function platformName(): string {
  return `${process.platform}-${process.arch}-${usesMusl() ? 'musl' : 'glibc'}`;
}

/** `process.report` tells too, but takes far longer. */
function usesMusl(): boolean {
  try {
    return readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-');
  } catch {
    return false;
  }
}
