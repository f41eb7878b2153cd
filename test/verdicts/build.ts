import { join } from 'node:path';
import { compile } from '../target/coverage/addons.js';

/** Each of `defines` is given to the compiler after `-D`. */
export const build = (name: string, ...defines: string[]) =>
  compile(
    join(import.meta.dirname, 'addons', `${name}.c`),
    ...(defines.includes('FIXED') ? [] : ['-DFIXED=0']),
    ...defines.map((define) => `-D${define}`),
  );
