import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { showProgress } from '../../../src/commands/cli/progress.js';
import { buildTable, replayRows, replayTally } from '../../../src/commands/cli/replay-summary.js';
import { styleFor } from '../../../src/commands/cli/style.js';
import { summary } from '../../../src/commands/cli/summary.js';
import {
  ACTIVE,
  awkwardText,
  entry,
  evidence,
  finding,
  nightlyResults,
  noisyResults,
  results,
  resultsQuoting,
} from '../../report/results.js';

const inLog = styleFor({}, {});

test('shows the script, the place, the fix and what was not tested', () => {
  const all = results(
    [
      ...['resize', 'crop', 'flip'].map((name) =>
        finding(name, name, { group: 'g', kind: 'abort', message: 'SIGABRT', frames: [], explanation: null }),
      ),
      finding('a', 'row', { reach: 'public' }),
    ],
    [
      entry('open', 'passed'),
      entry('loadProfile', 'unexercised', { refusal: 'expected a Profile' }),
      entry('initGL', 'skipped', { reason: 'deprecated', deprecated: { place: 'index.d.ts:41' } }),
    ],
  );
  expect(summary(inLog, all, 'out').join('\n')).toBe(`
binding-fuzz  imgcodec 2.1.0  7 entries  seed 81723  30 s  5.1 M calls

 ✖ row   segfault: read at 0x0   cause 1
     addon.row();
   at Decoder::Row (src/decoder.cc:88), reachable from the public API
   \`close()\` leaves a null pointer. Throw when the object is closed.

 ✖ crop, flip and 1 more   abort: SIGABRT   cause 2
     addon.crop();

 ? loadProfile   never got past "expected a Profile"
 – initGL   skipped: deprecated (index.d.ts:41)
 · loaded /addons/imgcodec/a.node

 4 failed (2 causes), 1 passed, 1 unexercised, 1 skipped     out/report.html`);
});

test('shows further stacks, the detector, the baseline and the coverage', () => {
  expect(summary(inLog, nightlyResults(), "Jo's out").join('\n')).toBe(`
binding-fuzz  imgcodec 2.1.0  8 entries  seed 81723  30 s  5.1 M calls

 ✖ Decoder#row   heap-overrun: wrote 1 byte past a block of 363 bytes   cause 1
     addon.Decoder#row();
   at Decoder::Row (src/decoder.cc:6), reachable from the public API
   allocated at Decoder::Open (src/decoder.cc:12)
   needs the guarded-heap detector: binding-fuzz replay 'Jo'\\''s out/findings/c1'

 ✖ crop, resize   abort: SIGABRT   cause 2
     addon.crop();

 ≈ peek   accepted: unchecked by design
 ✔ flip   fixed: remove from the baseline
 ? loadProfile   never got past "expected a Profile"
   The report has lines for the config file that would help.
 ? upload   untested: no GPU
 – initGL   skipped: deprecated (index.d.ts:41)
 · notes: 1 slow
 · 412 blocks reached; new ones were still coming, so a longer run would help
 · most blocks: open 412
 · loaded /addons/imgcodec/a.node

 3 failed (2 causes), 1 accepted, 1 passed, 1 unexercised, 1 untested, 1 skipped; 1 fixed     Jo's out/report.html`);
});

test('quiet, it gives counts and nothing that the addon said', () => {
  const all = resultsQuoting('SECRET');
  all.report.target = { name: 'imgcodec', version: null, path: '' };
  all.report.environment.binaries[0].path = '/a.node';
  all.report.change = {
    since: 'HEAD',
    mappedBy: 'lines',
    entries: ['SECRET'],
    reached: [],
    unreached: [],
    unmapped: [],
  };
  const text = summary(inLog, all, 'out', { quiet: true }).join('\n');
  expect(text).toContain('1 failed (1 cause)');
  expect(text).not.toMatch(/SECRET|segfault/);
});

test.each([
  [false, true],
  [true, false],
])('with quiet: %s, progress announces a finding: %s', (quiet, announced) => {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  const progress = showProgress(true, { quiet });
  progress.onEvent({ type: 'finding', finding: finding('a', 'mask'), evidence: evidence('mask') });
  const counts = { fraction: 1, calls: 9, entries: 1, reached: 1, exercised: 1, findings: 1, suspects: 0 };
  progress.onEvent({ type: 'progress', stage: 'search', seconds: 20, ...counts });
  progress.stop();
  const text = write.mock.calls.join('');
  write.mockRestore();
  expect(text).toContain('1 finding');
  expect(/mask|segfault/.test(text)).toBe(announced);
});

test('replay against another build gives a table', () => {
  const replayed = (id: string, name: string, inOriginal: boolean | undefined, recurred: boolean) => {
    const message = recurred ? 'segfault: read at 0x0' : '';
    return { id, function: name, kind: 'segfault', recurred, inOriginal, message, runs: 1 };
  };
  const all = [
    replayed('a1', 'Decoder#row', true, true),
    replayed('b2', 'crop', true, false),
    replayed('c3', 'flip', false, true),
    replayed('d4', 'peek', undefined, false),
  ];
  expect(['', ...buildTable(inLog, all, 'Debug/a.node'), replayTally(inLog, all, false)].join('\n')).toBe(`
 other build: Debug/a.node

 original   other      finding  entry        kind
 ✖ occurs   ✖ occurs   a1       Decoder#row  segfault  read at 0x0
 ✖ occurs   ✔ absent   b2       crop         segfault
 ✔ absent   ✖ occurs   c3       flip         segfault  read at 0x0
 ? unknown  ✔ absent   d4       peek         segfault

 2 of 4 findings recurred (1 in both builds, 1 only in the original, 1 only in the other)`);
});

test('spans that are harmless apart spell no log command together', () => {
  const piece = fc.constantFrom('#', '##', ':', ' ', '[', 'v', 'so[', 'error');
  const inert = fc.property(fc.array(piece), (spans) => !ACTIVE.test(inLog.whole(...spans)));
  fc.assert(inert, { seed: 1, numRuns: 1000 });
});

test.each([8, 600])('stays within a page and the width with 600 findings of %i causes', (causes) => {
  const lines = summary(
    styleFor({ isTTY: true, columns: 60 }, { NO_COLOR: '1' }),
    noisyResults(600, causes),
    'out',
  );
  expect(lines.length).toBeLessThanOrEqual(60);
  expect(lines.slice(2, -1).filter((line) => line.length >= 60)).toEqual([]);
});

test("the addon's text does not act on the terminal", () => {
  const inert = fc.property(awkwardText, (text) => {
    const replayed = [true, false].map((recurred) => ({
      id: text,
      function: text,
      kind: text,
      message: text,
      recurred,
      runs: 1,
    }));
    const lines = [inLog, styleFor({ isTTY: true, columns: 20 }, { NO_COLOR: '1' })].flatMap((style) => [
      ...summary(style, resultsQuoting(text), text),
      ...replayRows(style, replayed),
      ...buildTable(style, replayed, text),
    ]);
    expect(lines.join('\n')).not.toMatch(ACTIVE);
    expect(lines.join('')).not.toContain('\n');
  });
  fc.assert(inert, { seed: 1, numRuns: 300 });
});

test.each([
  [{ isTTY: true }, {}, true],
  [{ isTTY: true }, { NO_COLOR: '1' }, false],
  [{ isTTY: true }, { TERM: 'dumb' }, false],
  [{ isTTY: true }, { FORCE_COLOR: '0' }, false],
  [{}, {}, false],
  [{}, { FORCE_COLOR: '1' }, true],
])('colour on %j with %j: %s', (stream, env, coloured) => {
  expect(styleFor(stream, env).line(['red', 'a']) !== 'a').toBe(coloured);
});
