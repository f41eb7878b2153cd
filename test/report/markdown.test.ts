import { expect, test } from 'vitest';
import { functionPages } from '../../src/report/formats/function-pages.js';
import { markdownReport } from '../../src/report/formats/markdown.js';
import type { Results } from '../../src/report/report.js';
import { entry, finding, nightlyResults, noisyResults, results } from './results.js';

const render = (all: Results) => markdownReport(all)[0]!.render();

test('600 findings of 8 causes show 8 scripts, the public cause first, and name every function', () => {
  const findings = render(noisyResults(600, 8)).split('## Notes')[0]!;
  expect(findings.match(/```js/g)).toHaveLength(8);
  expect(findings).toContain('### 1. `segfault: fault of cause 7`');
  expect(new Set(findings.match(/functions\/function\d+\.md/g)).size).toBe(600);
  expect(findings.split('\n').length).toBeLessThan(250);
});

test('causes past the first ten get a row each', () => {
  const text = render(noisyResults(50, 50));
  expect(text.match(/```js/g)).toHaveLength(10);
  expect(new Set(text.match(/fault of cause \d+/g)).size).toBe(50);
});

test('an unexercised entry shows its refusal and the config that would help', () => {
  const text = render(
    results([], [entry('load', 'unexercised', { refusal: 'no Profile', configHint: 'load: {}' })]),
  );
  expect(text).toMatch(/`load`: `no Profile`[^]*```js\nload: \{\}\n```/);
});

test('with 3000 entries, what is not folded away is about a page of causes', () => {
  let text = render(noisyResults(600, 4));
  for (let depth = 0; depth < 2; depth++)
    text = text.replace(/<details>((?!<details>)[^])*?<\/details>/g, '');
  expect(text.split('\n').filter(Boolean).length).toBeLessThan(70);
});

test('shows further stacks, the detector, the baseline and the coverage', () => {
  const text = render(nightlyResults());
  expect(text).toContain('allocated:\n  at Decoder::Open (src/decoder.cc:12)');
  expect(text).toMatch(/needs the guarded-heap detector[^]*`binding-fuzz replay findings\/c1`/);
  expect(text).toMatch(/## Accepted findings[^#]*`peek`.* unchecked by design/);
  expect(text).toMatch(/## Fixed[^#]*`baseline.json`[^#]*`flip`/);
  expect(text).toMatch(/`peek`.*\| native \| accepted/);
  expect(text).toContain('| `open` | native | passed | 9 | 4 | 412 |');
  expect(text).toContain('a longer run would help');
});

test('a longer run is advised only while blocks still come', () => {
  const all = nightlyResults();
  all.report.coverage!.growing = false;
  expect(render(all)).toContain('412 blocks reached.');
});

test('an interrupted run says so', () => {
  const all = results([]);
  expect(render(all)).not.toContain('did not finish');
  all.report.complete = false;
  expect(render(all)).toContain('did not finish');
});

test('one name on both surfaces shares a page, which the report links', () => {
  const findings = [finding('one', 'Decoder#row'), finding('two', 'Decoder#row', { surface: 'public' })];
  const all = results(findings, [entry('Decoder#row', 'failed', { surface: 'public' })]);
  const pages = functionPages(all);
  expect(pages.map(({ path }) => path)).toEqual(['functions/Decoder#row.md']);
  expect(pages[0]!.render()).toMatch(/\.\.\/findings\/one\/repro\.cjs[^]*\.\.\/findings\/two\/repro\.cjs/);
  expect(render(all)).toContain('(functions/Decoder%23row.md)');
});
