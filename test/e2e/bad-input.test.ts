import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli } from '../support/cli.js';
import { addonPath } from '../support/fixtures.js';
import { scratch } from '../support/scratch.js';

const sound = addonPath('sound');
const binary = readFileSync(addonPath('crashes_fixed'), 'latin1');
const patched = (bytes: string) => ({ 'a.node': Buffer.from(bytes, 'latin1') });
const config = (text: string, ending = 'json') => ({ [`binding-fuzz.config.${ending}`]: text });

/** In an ELF header, the two bytes at 18 name the machine; 21 is PowerPC. */
const foreign = binary.slice(0, 18) + '\x15\0' + binary.slice(20);

type Case = [what: string, args: string[], message: RegExp, files?: Record<string, string | Buffer>];

test.concurrent.for<Case>([
  ['a missing file', ['./gone.node'], /gone\.node does not exist/],
  ['a package that is not installed', ['not-installed'], /not-installed.*install/],
  ['a file that is no addon', ['./a.node'], /a\.node is not a compiled addon/, { 'a.node': 'plain text' }],
  ['another architecture', ['./a.node'], /architecture/, patched(foreign)],
  ['another ABI', [addonPath('old_abi')], /ABI 83.*npm rebuild/],
  ['a newer glibc', ['./a.node'], /needs GLIBC_9/, patched(binary.replaceAll('GLIBC_2', 'GLIBC_9'))],
  [
    'a missing library',
    ['./a.node'],
    /library libq\.so\.6/,
    patched(binary.replaceAll('libc.so.6', 'libq.so.6')),
  ],
  ['a mistyped option', [sound, '--tiem', '1s'], /--tiem[^]*--time/],
  ['a bad value', [sound, '--time', 'soon'], /--time.*soon/],
  ['--no-probe with the sandbox', [sound, '--no-probe'], /--no-sandbox/],
  ['a mistyped config key', [sound], /tiemout.*timeout/, config('{ "tiemout": "1s" }')],
  ['broken JSON', [sound], /binding-fuzz\.config\.json:1/, config('{ time: }')],
  [
    'a config file that throws',
    [sound],
    /config\.cjs[^]*no luck/,
    config('throw new Error("no luck")', 'cjs'),
  ],
  ['missing declarations', [sound, '--types', 'gone.d.ts'], /gone\.d\.ts/],
  ['a filter that matches nothing', [sound, '--only', 'ad'], /--only.*\bad\b/],
  ['a filter that leaves nothing', [sound, '--skip', '*'], /skip/],
  // Unlike a folder's mode, this stops root too.
  ['an unwritable folder', [sound, '--out', 'file/out'], /file\/out/, { file: '' }],
  ['--fail-on public for a binary', [sound, '--fail-on', 'public'], /would never fail/],
  ['an option before its command', ['--skip', 'add', 'list', sound], /--skip after the command/],
  [
    'a crash at load that --fail-on leaves out',
    [addonPath('load_crash'), '--fail-on', 'hang'],
    /No entry could be called/,
  ],
  [
    'code in a UTF-16 config file',
    [sound],
    /saved as UTF-8/,
    { 'binding-fuzz.config.cjs': Buffer.from('\ufeffexports.setup = () => {};', 'utf16le') },
  ],
  ['a replay of nothing', ['replay', 'gone'], /gone/],
])('%s gives status 2 and a message', async ([, args, message, files]) => {
  const { status, stderr } = await cli(args, { cwd: scratch(files) });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at .*:\d+:\d+/m);
  expect(status).toBe(2);
});
