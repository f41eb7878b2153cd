import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { printBytes, printText } from '../../../src/program/literals.js';
import { unmaskHex, unmaskText } from '../../../src/program/masks.js';
import { Secrets } from '../../../src/executor/sandbox/secrets.js';

const KEY = '6b3f9a1c5e7d2048bb91';
const PHRASE = 'made up: "é$&" phrase';
const hexOf = (text: string) => Buffer.from(text).toString('hex');
const evaluate = (code: string): unknown => new Function(`return ${code}`)();

function secrets(): Secrets {
  vi.stubEnv('KEY', KEY).stubEnv('PHRASE', PHRASE);
  return new Secrets(['KEY', 'PHRASE']);
}
afterEach(() => vi.unstubAllEnvs());

const FORMS = [KEY, PHRASE, KEY.slice(3, 14), PHRASE.slice(0, 12), hexOf(PHRASE), btoa(KEY)];
test.each([
  ['its password', 'a/b#c12'],
  ['an encoded part', encodeURIComponent('db://app:a%2Fb%23c12')],
  ['a header with it', btoa('me:db://app:a%2Fb%23c12@host/x').slice(8, 28)],
  ['a shifted header', btoa('you:db://app:a%2Fb%23c12@host/x').slice(8, 28)],
])('of a URL, %s is masked and filled in again', (_, text) => {
  vi.stubEnv('URL', 'db://app:a%2Fb%23c12@host/x');
  const masked = new Secrets(['URL']).text(text);
  expect(masked).toMatch(/^\[env:URL[^\]]*\]$/);
  expect([unmaskText(masked), evaluate(printText(masked))]).toEqual([text, text]);
});

const around = fc.string({ unit: fc.constantFrom(..."[]:#x é\n\\'") });

test('a value, its parts and its encodings are masked, and a child and a script fill in the same again', () => {
  const all = secrets();
  fc.assert(
    fc.property(around, fc.constantFrom(...FORMS), around, (before, secret, after) => {
      const text = before + secret + after;
      const masked = all.text(text);
      expect(masked).not.toContain(secret.slice(2, 10));
      expect([all.text(masked), unmaskText(masked), evaluate(printText(masked))]).toEqual([
        masked,
        text,
        text,
      ]);

      const hex = hexOf(text) + KEY;
      const fill = all.hex(hex);
      expect([fill.includes(KEY), fill.includes(hexOf(secret)), unmaskHex(fill)]).toEqual([
        false,
        false,
        hex,
      ]);
      for (const offset of [0, 3]) {
        const code = printBytes({ kind: 'bytes', view: 'Buffer', length: hex.length / 2, fill, offset });
        const filled =
          "(buffer, hex, offset) => Buffer.from(buffer).fill(hex, offset, buffer.byteLength, 'hex').buffer";
        expect(evaluate(`((filled) => ${code})(${filled})`)).toEqual(Buffer.from(hex, 'hex'));
      }
    }),
  );
});

test('a changed mask is plain text, and a stored one keeps its meaning', () => {
  const all = secrets();
  expect(unmaskText('[env:KEY#c868]')).toBe(KEY);
  const mutant = all.text(KEY).replace('KEY', 'KEX');
  expect([unmaskText(mutant), all.missingFor({ value: mutant })]).toEqual([mutant, undefined]);
  expect(new Secrets().missingFor({ fill: all.hex(KEY) })).toBe('KEY');
});

test('settings, paths and names stay as they are', () => {
  const all = new Secrets(['LEVEL=debug', `HOME=${process.cwd()}`, 'MODE=native']);
  const data = { surface: 'native', function: 'native', message: `debug ${process.cwd()}` };
  expect(all.mask(data)).toBe(data);
  expect(all.mask({ message: 'native' }).message).toMatch(/^\[env:MODE#/);
});
