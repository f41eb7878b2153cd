import fs from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { joinReports } from '../../src/commands/distributed/shards/join.js';
import { htmlReport } from '../../src/report/formats/html.js';
import type { Results } from '../../src/report/report.js';
import { openSources } from '../../src/report/sources.js';
import { tempTree } from '../support/temp-tree.js';
import { CHROMIUM, launch } from './browser.js';
import {
  awkwardText,
  DECODER_SOURCE,
  entry,
  finding,
  nightlyResults,
  noisyResults,
  results,
  resultsQuoting,
} from './results.js';

let browser: Browser | undefined;
beforeEach(({ skip }) => skip(!CHROMIUM, 'Chromium is not on PATH'));
afterAll(() => browser?.close());

const render = (all: Results, root: string) => htmlReport(all, openSources(root, root))[0]!.render();

/** Opens the page from a file. The test fails on a script error, a breach of the policy or a request. */
async function open(all: Results, options: BrowserContextOptions = {}): Promise<Page> {
  const root = tempTree({ 'src/decoder.cc': DECODER_SOURCE, 'keys/id': 'SECRET\n' });
  fs.symlinkSync(join(root, 'keys/id'), join(root, 'keys/link.cc'));
  fs.writeFileSync(join(root, 'report.html'), render(all, root));
  browser ??= await launch();
  const page = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'], ...options });
  const trouble: string[] = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('console', (message) => trouble.push(message.text()));
  page.on(
    'request',
    (request) => void (request.url().endsWith('/report.html') || trouble.push(request.url())),
  );
  onTestFinished(async () => {
    await page.close();
    expect(trouble).toEqual([]);
  });
  await page.goto(pathToFileURL(join(root, 'report.html')).href);
  return page;
}

const tiles = (page: Page) => page.locator('.map a:visible').allInnerTexts();
const focused = (page: Page) => page.locator(':focus').innerText();
const clipboard = (page: Page) => page.evaluate(() => navigator.clipboard.readText());

test('shows the worst finding with its signature, source lines and fix, even without scripts', async () => {
  const page = await open(nightlyResults(), { javaScriptEnabled: false });
  expect(await page.locator('.finding').first().innerText()).toMatch(
    /Decoder#row \(row: int32\)[^]*guarded-heap[^]*addon\.Decoder#row[^]*replay findings\/c1/,
  );
  expect(await page.locator('.source mark').allInnerTexts()).toEqual([
    expect.stringMatching(/^6\s+::Store16/),
    expect.stringMatching(/^12\s+out_ = /),
  ]);
  expect(await page.locator('#fixed').innerText()).toContain('flip');
  expect(await page.locator('#coverage').innerText()).toContain('a longer run would help');
  expect((await page.locator('.curve').boundingBox())!.height).toBeGreaterThan(100);
  expect(await page.locator('button:visible').count()).toBe(0);
});

test('quotes no file but source code, whatever the binary names', async () => {
  const frames = ['keys/id', 'keys/link.cc'].map((file) => ({
    module: 'a.node',
    offset: 1,
    function: 'f',
    file,
    line: 1,
  }));
  const page = await open(results([finding('a', 'f', { frames })]));
  expect(await page.content()).toContain('keys/link.cc:1');
  expect(await page.content()).not.toContain('SECRET');
});

test('filters narrow the map, the findings and the table', async () => {
  const page = await open(nightlyResults());
  const search = page.getByRole('searchbox');
  await search.fill('sigABRT');
  expect(await tiles(page)).toEqual(['✖ resize', '✖ crop']);
  expect(await page.locator('.cause:visible').count()).toBe(1);
  expect(await page.locator('#entries tbody tr:visible').count()).toBe(2);
  expect(await page.getByRole('status').innerText()).toBe('2 of 8 entries, 2 of 4 findings');
  await search.clear();
  await page.getByLabel('severity').selectOption('null');
  expect(await tiles(page)).toEqual(['≈ peek']);
  await page.getByLabel('severity').selectOption('');
  await page.getByLabel('public API only').check();
  expect(await tiles(page)).toEqual(['✖ Decoder#row']);
  await page.getByRole('checkbox', { name: 'failed' }).uncheck();
  expect(await tiles(page)).toEqual([]);
});

test('the keyboard alone leads from the search to a copied script', async () => {
  const all = nightlyResults();
  const script = "// ::x ##[y]\taddon.peek('</pre>\u202e');\n";
  all.evidence.get('b1')!.script = script;
  const page = await open(all);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press('/', ...'peek');
  // The search is followed by the severity, the public box and six verdicts.
  await press(...Array(9).fill('Tab'));
  expect(await focused(page)).toMatch(/^peek/);
  await press('Enter', 'Tab', 'Tab', 'Tab', 'Tab', 'Enter');
  await expect.poll(() => focused(page)).toBe('Copied');
  expect(await clipboard(page)).toBe(script);
});

test('copies also where there is no clipboard API', async () => {
  const page = await open(nightlyResults());
  await page.evaluate(() => void (navigator.clipboard.writeText = () => Promise.reject(new Error())));
  await page.getByRole('button', { name: 'Copy command' }).first().click();
  await expect.poll(() => clipboard(page)).toBe('binding-fuzz replay findings/c1');
});

test('a large map moves by rows, and fits a phone', async () => {
  const page = await open(noisyResults(60, 3), { viewport: { width: 380, height: 700 } });
  const first = page.locator('.map a').first();
  await first.press('ArrowDown');
  const [above, below] = [(await first.boundingBox())!, (await page.locator(':focus').boundingBox())!];
  expect([below.x - above.x, below.y > above.y]).toEqual([0, true]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(380);
});

const visibleTexts = (page: Page, selector: string) => page.locator(`${selector}:visible`).allInnerTexts();

/** `load` reaches the finding of `read`, and no call gave a Cursor. */
function packageResults(): Results {
  const lacking = (name: string, owner: string) =>
    entry(`${owner}#${name}`, 'untested', {
      reason: 'no receiver',
      configHint: `factories: { ${owner}: () => 0 },\nentries: { '${owner}#${name}': { receiver: '${owner}' } },`,
    });
  return results(
    [
      finding('aa11', 'poke', { use: 'internal', kind: 'heap-overrun' }),
      finding('bb22', 'read', { use: 'documented' }),
      finding('cc33', 'read', {
        use: 'misuse',
        frames: [{ module: 'a.node', offset: 1, function: 'Seek', file: null, line: null }],
      }),
    ],
    [
      entry('load', 'failed', { findings: ['bb22'] }),
      entry('add', 'passed'),
      ...['next', 'seek', 'end'].map((name) => lacking(name, 'Cursor')),
      lacking('run', 'Job'),
    ],
  );
}

test('opens with the ranked causes, how much was tested and the largest obstacle', async () => {
  const page = await open(packageResults(), { viewport: { width: 1200, height: 800 } });
  const headlines = await visibleTexts(page, '.ranked a');
  expect(headlines).toEqual(
    [/^read.*Decoder::Row/, /^read.*Seek/, /^poke/].map((one) => expect.stringMatching(one)),
  );
  expect((await page.locator('.ranked li').last().boundingBox())!.y).toBeLessThan(800);
  expect(await page.locator('#cause-1 .finding').getAttribute('open')).toBe('');
  expect(await page.locator('#tested').innerText()).toMatch(/4 of 8 entries tested[^]*3 entries.*Cursor/);
  await page.getByRole('button', { name: 'Copy lines' }).click();
  const config = new Function(`return {${await clipboard(page)}}`)();
  expect(Object.keys(config.entries)).toHaveLength(4);
});

test.each([
  ['load', ['bb22']],
  ['seek', ['cc33']],
  ['aa11', ['aa11']],
  ['heap-overrun', ['aa11']],
])('a search for %s finds its finding, and every count follows', async (text, ids) => {
  const page = await open(packageResults());
  await page.getByRole('searchbox').fill(text);
  const shown = await page.locator('.finding:not([hidden])').evaluateAll((all) => all.map(({ id }) => id));
  expect(shown).toEqual(ids.map((id) => `finding-${id}`));
  const entries = `${(await tiles(page)).length} of 8`;
  expect(await visibleTexts(page, 'h2 .count:not(:empty)')).toEqual(['1 of 3', '1 of 3', entries, entries]);
});

test('each failed entry leads to its cause', async () => {
  const page = await open(packageResults());
  for (const [name, id] of [
    ['load', 'bb22'],
    ['poke', 'aa11'],
  ]) {
    await page.locator('.map a', { hasText: name }).click();
    expect(await page.locator(`#finding-${id} .stack`).isVisible()).toBe(true);
    expect(page.url()).toMatch(`#finding-${id}`);
  }
});

test('the address holds the filters, through a click, Back and a reload', async () => {
  const page = await open(packageResults());
  const state = async () => [await page.getByLabel('use', { exact: true }).inputValue(), await tiles(page)];
  const all = await state();
  await page.getByLabel('use', { exact: true }).selectOption('misuse');
  await page.locator('.map a:visible').click();
  expect([page.url().split('#')[1], await state()]).toEqual([
    'finding-cc33?use=misuse',
    ['misuse', ['✖ read']],
  ]);
  await page.reload();
  expect(await state()).toEqual(['misuse', ['✖ read']]);
  await page.goBack();
  await page.goBack();
  await expect.poll(state).toEqual(all);
});

test('an empty search does not look like a clean run, and a copied link opens its finding', async () => {
  const page = await open(packageResults());
  await page.locator('#finding-aa11').getByRole('button', { name: 'Copy link' }).click();
  const link = await clipboard(page);
  await page.getByRole('searchbox').fill('nothing like this');
  expect(await page.locator('#nothing').innerText()).toContain('but the run has 3');
  await page.goto(link);
  await expect.poll(() => focused(page)).toMatch(/^poke/);
  expect(await page.locator('#nothing').isVisible()).toBe(false);
});

test("on a phone the table shows each verdict, and a large map each entry's name", async () => {
  const page = await open(noisyResults(60, 3), { viewport: { width: 380, height: 700 } });
  const { x, width } = (await page.locator('#entries .badge').last().boundingBox())!;
  expect(x + width).toBeLessThanOrEqual(380);
  expect((await tiles(page)).filter((text) => /[a-z]+\d+$/.test(text))).toHaveLength(300);
});

test.each<[string, () => Results, string, RegExp]>([
  ['clean', () => results([], [entry('add', 'passed')]), 'passed', /^No new finding 0 failed, 1 passed/],
  [
    'baseline',
    () => results([finding('a', 'f', { state: 'accepted' })]),
    'passed',
    /^No new finding.*1 accepted/,
  ],
  ['interrupted', () => changed({ complete: false }), 'untested', /so far[^]*did not finish/],
  ['overrun', () => changed({ unexamined: 2 }), 'untested', /so far[^]*2 crashes left unexamined/],
  ['merged', mergedResults, 'failed', /^1 cause behind 2 new findings/],
])('the %s report says what it is', async (_, make, look, text) => {
  const page = await open(make());
  expect(await page.locator(`.outcome.${look}:visible`).innerText()).toMatch(text);
  expect(await page.locator('#nothing').isVisible()).toBe(false);
});

function changed(fields: Partial<Results['report']>): Results {
  const all = results([], [entry('add', 'passed')]);
  return { ...all, report: { ...all.report, ...fields } };
}

function mergedResults(): Results {
  const [one, other] = ['read', 'write'].map((name) =>
    results([finding(name, name, { clues: { keys: ['closed'], habits: [], places: [name], script: name } })]),
  );
  const report = joinReports([one, other].map(({ report }) => ({ dir: '', report })) as never, []);
  return { report, evidence: new Map([...one.evidence, ...other.evidence]) };
}

/** The page's luminance, and the least WCAG contrast of any text with what lies behind it. */
function measureColours() {
  const luminance = (colour: string) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
      const share = Number(colour.match(/\d+/g)![index]) / 255;
      return sum + weight * (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);
    }, 0);
  const behind = (element: Element): number => {
    const { backgroundColor } = getComputedStyle(element);
    return backgroundColor.endsWith(', 0)') ? behind(element.parentElement!) : luminance(backgroundColor);
  };
  const contrasts = [...document.querySelectorAll('body *')].map((element) => {
    const pair = [luminance(getComputedStyle(element).color) + 0.05, behind(element) + 0.05];
    return Math.max(...pair) / Math.min(...pair);
  });
  return { dark: behind(document.body) < 0.5, legible: Math.min(...contrasts) >= 4.5 };
}

test.each(['light', 'dark'] as const)(
  'follows a %s system, and the button, and stays legible',
  async (colorScheme) => {
    const page = await open(nightlyResults(), { colorScheme });
    expect(await page.evaluate(measureColours)).toEqual({ dark: colorScheme === 'dark', legible: true });
    await page.getByRole('button', { name: 'Light or dark' }).press('Enter');
    expect(await page.evaluate(measureColours)).toEqual({ dark: colorScheme !== 'dark', legible: true });
  },
);

test('no text changes the structure of the page', async () => {
  const page = await open(resultsQuoting('"></script><img src=x onerror=alert(1)>'));
  const root = tempTree();
  // Code spans in sentences, and the block for a long message, come and go with the text.
  const outline = (text: string) =>
    page.evaluate(
      (html) =>
        [...new DOMParser().parseFromString(html, 'text/html').querySelectorAll(':not(code, .finding > pre)')]
          .map((element) => [element.tagName, ...element.getAttributeNames()].join(' '))
          .join('\n'),
      render(resultsQuoting(text), root).replace(/<style>[^]*?<\/style>/, ''),
    );
  const expected = await outline('word');
  const inert = fc.asyncProperty(awkwardText, async (text) => {
    fc.pre(text.trim() !== '');
    expect(await outline(text)).toBe(expected);
  });
  await fc.assert(inert, { seed: 1, numRuns: 60 });
});
