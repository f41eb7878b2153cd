import { expect, test } from 'vitest';
import { outlineOf, type SpanKind } from '../../src/program/outline.js';
import { printStatements } from '../../src/program/print.js';
import { callsOf, type Program } from '../../src/program/program.js';
import { shorterTexts } from '../../src/program/shorter-texts.js';
import { shrink } from '../../src/program/shrink.js';
import { bytesIn, withContent, type Content } from '../../src/program/text.js';
import { stringValue } from '../../src/program/value.js';
import { buffer, call } from '../mutate/slices.js';

const CARRIERS = [stringValue(''), buffer(0), { kind: 'path', name: 'data' }] as Content[];
const parsing = (carrier: Content, content: string | Buffer): Program => ({
  steps: [{ ...call(0, 'parse', withContent(carrier, content)), caught: undefined }],
});

test.each<[string, SpanKind, string[]]>([
  ['a{b:1;c:d(2)} e{}', 'statement', ['b:1', '2', 'c:d(2)', 'a{b:1;c:d(2)}', 'e{}']],
  ['a:hover{b: 1px 2px}', 'value', ['1px 2px']],
  ['{"a":[1,"],"],"b":2}', 'item', ['1', '"],"', '"a":[1,"],"]', '"b":2']],
  ['f(g(1)) (2) ]', 'call', ['g(1)', 'f(g(1))']],
  ['<a><b/><br><c>d</c></a>', 'element', ['<b/>', '<c>d</c>', '<a><b/><br><c>d</c></a>']],
  ['a1 -2.5e3px .5', 'number', ['-2.5e3', '.5']],
])('%s has its spans of the kind %s', (text, kind, wanted) => {
  expect(outlineOf(text).spans[kind].map(({ start, end }) => text.slice(start, end))).toEqual(wanted);
});

test.each(CARRIERS)('text in a $kind is shrunk by its subtrees', async (carrier) => {
  const textOf = (program: Program) => String(bytesIn((callsOf(program)[0]?.args[0] as Content) ?? carrier));
  const fails = (program: Program) => {
    try {
      return JSON.stringify(JSON.parse(textOf(program))).includes('[-7]');
    } catch {
      return false;
    }
  };
  const start = parsing(carrier, '{"a":[1,2,{"b":"text"}],"c":{"d":[true,[-7],null]},"e":3}');
  const small = await shrink(
    start,
    async (candidates) => candidates.find(fails),
    () => true,
  );
  expect(textOf(small)).toBe('[-7]');
});

test('a group takes the place of one around it', () => {
  expect([...shorterTexts('[{a:[1]},2]')]).toContain('[[1],2]');
});

test('text is printed as text, and other bytes in hex', () => {
  const printed = (content: string | Buffer) =>
    CARRIERS.slice(1).flatMap((carrier) => printStatements(parsing(carrier, content)));
  expect(printed('é {\n}')).toEqual([
    "addon.parse(Buffer.alloc(6, '\\u00e9 {\\n}'));",
    "addon.parse(file(`${folder}/data`, Buffer.from('\\u00e9 {\\n}')));",
  ]);
  expect(printed(Buffer.from([1, 2]))).toEqual([
    "addon.parse(Buffer.alloc(2, '0102', 'hex'));",
    "addon.parse(file(`${folder}/data`, '0102'));",
  ]);
});
