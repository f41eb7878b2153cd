import { expect, test } from 'vitest';
import { functionPages } from '../../src/report/formats/function-pages.js';
import { markdownReport } from '../../src/report/formats/markdown.js';
import type { Results } from '../../src/report/report.js';
import { entry, finding, noisyResults, results } from './results.js';

const render = (all: Results) => markdownReport(all)[0]!.render();

test('600 findings of 8 causes show 8 scripts, the public cause first, and name every function', () => {
  const findings = render(noisyResults(600, 8)).split('## Notes')[0]!;
  expect(findings.match(/```js/g)).toHaveLength(8);
  expect(findings).toContain('### 1. `segfault: fault of cause 7`');
  expect(new Set(findings.match(/functions\/function\d+\.md/g)).size).toBe(600);
  expect(findings.split('\n').length).toBeLessThan(250);
});

test('causes past the first twenty get a row each', () => {
  const text = render(noisyResults(50, 50));
  expect(text.match(/```js/g)).toHaveLength(20);
  expect(new Set(text.match(/fault of cause \d+/g)).size).toBe(50);
});

test('an unexercised entry shows its refusal and the config that would help', () => {
  const text = render(
    results([], [entry('load', 'unexercised', { refusal: 'no Profile', configHint: 'load: {}' })]),
  );
  expect(text).toMatch(/`load`: `no Profile`[^]*```js\nload: \{\}\n```/);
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
