import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { explainLoadError } from '../../src/target/load-error.js';
import { tempTree } from '../support/temp-tree.js';
import { ADDON, fileOf, library, renamed } from './library.js';

function explainRequire(path: string): string {
  const script = `try { require(process.argv[1]) } catch ({ message, code }) { console.log(JSON.stringify({ message, code })) }`;
  return explainLoadError(path, JSON.parse(execFileSync(process.execPath, ['-e', script, path]).toString()));
}

const OLD_ABI = `
  void node_module_register(void *);
  static struct { int version; unsigned flags; void *rest[7]; } module = { 64 };
  __attribute__((constructor)) static void start(void) { node_module_register(&module); }
`;
const NEVER_REGISTERS = 'void napi_module_register(void *); void unused(void) { napi_module_register(0); }';

describe.runIf(process.platform === 'linux')('explainLoadError', () => {
  test.each<[RegExp, () => string]>([
    [/built for Node ABI 64.*npm rebuild/, () => fileOf(library(OLD_ABI))],
    [/needs GLIBC_9\..*glibc is older/, () => fileOf(renamed(library(), 'GLIBC_2.', 'GLIBC_9.'))],
    [
      /needs the library libq\.so\.6.*LD_LIBRARY_PATH/,
      () => fileOf(renamed(library(ADDON, '-Wl,--no-as-needed', '-lm'), 'libm.so', 'libq.so')),
    ],
    [
      /undefined symbol gone\. Add the source/,
      () => fileOf(library(`${ADDON} extern int gone; int *p = &gone;`)),
    ],
    [/registers no module with this Node/, () => fileOf(library(NEVER_REGISTERS))],
    [/needs the module 'absent'.*npm install/, () => tempTree({ 'index.js': 'require("absent")' })],
    [/no binary for this machine/, () => tempTree({ 'index.js': 'require("./build/a.node")' })],
    [
      /threw while loading.*\n {2}no licence/,
      () => tempTree({ 'index.js': 'throw new Error("no licence")' }),
    ],
  ])('explains %s', (expected, make) => {
    expect(explainRequire(make())).toMatch(expected);
  });

  test.each([
    { message: "permission denied, open '/data/model'", code: 'EACCES' },
    { message: 'libfoo.so: cannot open shared object file: Permission denied' },
  ])('names allow.read for $message', (error) => {
    expect(explainLoadError('/package', error)).toMatch(/sandbox.*allow\.read/);
  });
});
