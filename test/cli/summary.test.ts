import fc from 'fast-check';
import { expect, test } from 'vitest';
import { styleFor } from '../../src/cli/style.js';
import { summary } from '../../src/cli/summary.js';
import {
  ACTIVE,
  awkwardText,
  entry,
  finding,
  noisyResults,
  results,
  resultsQuoting,
} from '../report/results.js';

const inLog = styleFor({}, {});

test('shows the script, the place, the mend and what was not tested', () => {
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

 ✖ row   segfault: read at 0x0
     addon.row();
   at Decoder::Row (src/decoder.cc:88), reachable from the public API
   \`close()\` leaves a null pointer. Throw when the object is closed.

 ✖ resize, crop and 1 more   abort: SIGABRT
     addon.resize();

 ? loadProfile   never got past "expected a Profile"
 – initGL   skipped: deprecated (index.d.ts:41)

 4 failed (2 causes), 1 passed, 1 unexercised, 1 skipped     out/report.md`);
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
    expect(summary(inLog, resultsQuoting(text), 'out').join('\n')).not.toMatch(ACTIVE);
  });
  fc.assert(inert, { seed: 1, numRuns: 500 });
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
