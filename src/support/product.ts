import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder of binding-fuzz's own package.json. */
export const PRODUCT_ROOT = resolve(fileURLToPath(new URL('../..', import.meta.url)));

/** The probe's file. Frames are told from the target's by this name, so it is one that no other addon has. */
export const ADDON = 'binding_fuzz.node';
