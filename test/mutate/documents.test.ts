import fc from 'fast-check';
import { expect, test } from 'vitest';
import { retuneBytes } from '../../src/mutate/data.js';
import { mutateDocument } from '../../src/mutate/documents.js';
import { Draft } from '../../src/mutate/draft.js';
import { LONGEST_MUTANT } from '../../src/mutate/mutators/mutate-bytes.js';
import { mutateText } from '../../src/mutate/mutators/mutate-text.js';
import { Random } from '../../src/mutate/random.js';
import { outlineOf } from '../../src/program/outline.js';
import { bytesIn, withContent, type Content } from '../../src/program/text.js';
import type { BytesValue, Value } from '../../src/program/value.js';
import { allFormats } from '../../src/search/formats/formats.js';
import { buffer, exported, sliceFor, throughJson } from './slices.js';
import { Kin } from '../../src/mutate/mutators/kin.js';

const holding = (content: string | Buffer) => withContent(buffer(0) as Content, content) as BytesValue;

function draftWith(documents: Value[] | undefined): Draft {
  const slice = sliceFor({ entry: exported('parse') });
  return new Draft({ ...slice, dictionary: { ...slice.dictionary, documents } });
}

function mutants(text: string, other: string, count: number): string[] {
  const [random, own, donor] = [new Random(1), outlineOf(text), outlineOf(other)];
  const help = { words: ['word'], numbers: [], others: [() => donor], kin: () => new Kin([text, other]) };
  return Array.from({ length: count }, () => mutateText(own, random, help));
}

test.each([
  [
    'a{b:1px}',
    'c{d:e(2)}',
    ['a{d:e(2)}', 'a{d:e(2);b:1px}', 'a{b:e(1px)}', 'c{a{b:1px}}', 'a{b:4294967296px}'],
  ],
  ['[1,[2]]', '["x"]', ['[[2],1]', '[1,[1,[2]]]', '[1,1,[2]]', '[1,["x"]]', '[1,[]]', '[1]']],
  ['<a b="c"><d/></a>', '<e f="g">h</e>', ['<a f="g"><d/></a>', '<a b="c"><e f="g"><d/></e></a>']],
  ['SELECT a', 'b', ['SELECT word']],
  ['f(a - b)', 'c', ['f(a - b - c)']],
])('%s crossed with %s', (text, other, wanted) => {
  expect(mutants(text, other, 6000)).toEqual(expect.arrayContaining(wanted));
});

test('many mutants of JSON are still JSON', () => {
  const isJson = (text: string) => {
    try {
      return (JSON.parse(text), true);
    } catch {
      return false;
    }
  };
  const all = mutants('{"a":[1,2,{"b":"c"}],"d":true}', '{"e":[null,[3.5]]}', 1000);
  expect(all.filter(isJson).length).toBeGreaterThan(400);
});

test('any text can be mutated, within the limit', () => {
  const texts = fc.string({
    unit: fc.constantFrom(...'a1 ,;:=(){}[]"\\é', '<a>', '</a>', '<b c="d"/>'),
    maxLength: 60,
  });
  const property = fc.property(texts, texts, (text, other) =>
    mutants(text, other, 20).every(({ length }) => length <= LONGEST_MUTANT),
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a mutant follows from the slice and the index, whatever was made before it', () => {
  const samples = allFormats().map(({ samples: [probe] }) => holding(probe));
  const indices = Array.from({ length: 600 }, (_, index) => index);
  const made = (order: number[], documents: BytesValue[]) => {
    const draft = draftWith(documents);
    return order.map((index) => {
      draft.random.restart(1, index);
      return mutateDocument(draft, documents[index % documents.length]);
    });
  };
  expect(made(indices.toReversed(), throughJson(samples)).reverse()).toEqual(made(indices, samples));
});

test('a document is mostly mutated and not redrawn, unless formats are off', () => {
  const old = holding('first { a: 1; b: 2 } second { c: 3; d: 4 }');
  const keptShare = (draft: Draft) =>
    Array.from({ length: 500 }, () => retuneBytes(draft, old) as Content).filter((value) =>
      /^first \{.*\}$|^[^]*second \{ c: 3; d: 4 \}$/.test(String(bytesIn(value))),
    ).length / 500;
  expect(keptShare(draftWith([]))).toBeGreaterThan(0.7);
  expect(keptShare(draftWith(undefined))).toBeLessThan(0.5);
});

test('words are kin if they have followed the same name', () => {
  const [kin, random] = [new Kin(['shade: dark; size: big', 'shade: light']), new Random(1)];
  const offered = new Set(Array.from({ length: 50 }, () => kin.pick('dark', random)));
  expect(offered).toEqual(new Set(['dark', 'light']));
  expect(kin.pick('unknown', random)).toBeUndefined();
});
