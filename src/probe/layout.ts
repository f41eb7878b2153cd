import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hostLibc } from '../target/libc.js';

/** The folder of binding-fuzz's own package.json. */
export const PRODUCT_ROOT = resolve(fileURLToPath(new URL('../..', import.meta.url)));

/** Frames are told from the target's by this name, so it is one that no other addon has. */
export const ADDON = 'binding_fuzz.node';
export const LAUNCHER = 'launcher';

/** The name of this machine's folder under prebuilds/, such as `linux-x64-glibc`. */
export function platformName(): string {
  return `${process.platform}-${process.arch}-${hostLibc() ?? 'unknown'}`;
}
