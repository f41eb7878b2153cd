import fc from 'fast-check';
import { parsers } from 'prettier/plugins/markdown';
import { expect, test } from 'vitest';
import { FORMATS, isReportPath } from '../../src/report/formats.js';
import { pagePaths } from '../../src/report/page-names.js';
import { openSources } from '../../src/report/sources.js';
import { stepSummary } from '../../src/report/step-summary.js';
import { json, plain, plainLines } from '../../src/report/text.js';
import { ACTIVE, awkwardText, finding, results, resultsQuoting } from './results.js';

const SEEDED = { seed: 1, numRuns: 500 };
const filesQuoting = (text: string) => [
  ...FORMATS.flatMap((format) => format.files(resultsQuoting(text), openSources(text))),
  { path: 'step-summary.md', render: () => stepSummary(resultsQuoting(text)) },
];

test('no text acts on a terminal or a CI log', () => {
  const inert = fc.property(awkwardText, (text) => {
    for (const escape of [plain, plainLines, json]) expect(escape(text)).not.toMatch(ACTIVE);
    expect(plain(text)).not.toContain('\n');
    for (const file of filesQuoting(text).filter(({ path }) => !path.endsWith('.cjs'))) {
      expect(file.render()).not.toMatch(ACTIVE);
    }
  });
  fc.assert(inert, { seed: 1, numRuns: 200 });
});

test('ordinary text is left alone', () => {
  const text = 'Décodeur#row: std::vector<int> at C:\\x 😀';
  expect(plain(text)).toBe(text);
});

test('JSON loses nothing', () => {
  const lossless = fc.property(awkwardText, (text) => JSON.parse(json({ [text]: text }))[text] === text);
  fc.assert(lossless, SEEDED);
});

/** A document's elements, without its words. */
function outline(node: any): unknown[] {
  if (['text', 'inlineCode', 'code'].includes(node.type)) return [];
  if (node.type === 'html') return [node.value];
  return [node.type, ...(node.children ?? []).map(outline).filter((child: unknown[]) => child.length > 0)];
}

test('no text changes the structure of a Markdown page', async () => {
  const outlines = (text: string) =>
    Promise.all(
      filesQuoting(text)
        .filter(({ path }) => path.endsWith('.md'))
        .map(async (file) => outline(await parsers.markdown.parse(file.render(), {} as never))),
    );
  const expected = await outlines('word');
  const inert = fc.asyncProperty(awkwardText, async (text) => {
    fc.pre(text.trim() !== '');
    expect(await outlines(text)).toEqual(expected);
  });
  await fc.assert(inert, { seed: 1, numRuns: 60 });
});

test('each entry gets a file name of its own, also where case does not count', () => {
  const distinct = fc.property(fc.uniqueArray(awkwardText), (some) => {
    const names = [
      ...new Set([...some, ...some.map((name) => name.toUpperCase()), '', '..', 'NUL', 'x'.repeat(999)]),
    ];
    const paths = [...pagePaths(results(names.map((name) => finding('id', name))).report).values()];
    expect(new Set(paths.map((path) => path.toLowerCase())).size).toBe(names.length);
    for (const path of paths) {
      expect(isReportPath(path) && path.length < 120).toBe(true);
      expect(path).not.toMatch(/\/(\.|(con|nul)[.])/i);
    }
  });
  fc.assert(distinct, SEEDED);
});
