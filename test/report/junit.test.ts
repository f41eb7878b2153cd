import fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { expect, test } from 'vitest';
import { junitReport } from '../../src/report/formats/junit.js';
import type { Results } from '../../src/report/report.js';
import { openSources } from '../../src/report/sources.js';
import { awkwardText, entry, finding, nightlyResults, results, resultsQuoting } from './results.js';

/** The elements in order. The parser throws unless the XML is well formed. */
function parse(all: Results) {
  const elements: { name: string; attributes: Record<string, string>; text: string }[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => elements.push({ name, attributes, text: '' }));
  parser.on('text', (text) => void (elements.length > 0 && (elements.at(-1)!.text += text)));
  parser.write(junitReport(all, openSources(''))[0]!.render()).close();
  return elements;
}

const caseNames = (all: Results) =>
  parse(all).flatMap(({ name, attributes }) => (name === 'testcase' ? attributes.name : []));

test('has a case for each entry, and fails only those with new findings', () => {
  const elements = parse(nightlyResults());
  const outcomeOf = (name: string) =>
    elements[elements.findIndex((one) => one.attributes.name === `${name} (native)`) + 1]!;
  expect(elements[0]!.attributes).toMatchObject({ tests: '8', failures: '3' });
  expect(elements[0]!.attributes).not.toHaveProperty('skipped');
  const suites = elements.filter(({ name }) => name === 'testsuite');
  expect(suites.reduce((sum, { attributes }) => sum + Number(attributes.skipped), 0)).toBe(4);
  expect(outcomeOf('Decoder#row')).toEqual({
    name: 'failure',
    attributes: { type: 'heap-overrun', message: 'heap-overrun: wrote 1 byte past a block of 363 bytes' },
    text: expect.stringMatching(/addon\.Decoder#row[^]*decoder\.cc:6[^]*allocated[^]*replay findings\/c1/),
  });
  expect(outcomeOf('peek')).toMatchObject({
    name: 'skipped',
    attributes: { message: 'accepted: unchecked by design' },
  });
  expect(outcomeOf('initGL').attributes.message).toBe('skipped: deprecated (index.d.ts:41)');
  expect(outcomeOf('open').name).toBe('testcase');
});

test('a finding of no entry, such as a crash while loading, fails a case of its own', () => {
  const all = results([finding('a', '(load)', { phase: 'load' })]);
  all.report.functions = [];
  expect(parse(all)[0]!.attributes).toMatchObject({ tests: '1', failures: '1' });
});

test('names stay unique across surfaces and after escaping', () => {
  const entries = ['f', '\n', '\\n', '\uffff', '\\uffff'].map((name) => entry(name, 'passed'));
  expect(
    new Set(caseNames(results([], [...entries, entry('f', 'passed', { surface: 'public' })]))).size,
  ).toBe(6);
});

test('no text changes the structure of the XML', () => {
  const outline = (text: string) =>
    parse(resultsQuoting(text)).map(({ name, attributes }) => [name, ...Object.keys(attributes)]);
  const expected = outline('word');
  fc.assert(
    fc.property(awkwardText, (text) => void expect(outline(text)).toEqual(expected)),
    { seed: 1, numRuns: 200 },
  );
});
