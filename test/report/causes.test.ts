import fc from 'fast-check';
import { expect, test } from 'vitest';
import { regroup } from '../../src/report/causes.js';
import { joinHints } from '../../src/report/config-hints.js';
import { causesOf } from '../../src/report/digest.js';
import { causeTitle, headlinesOf } from '../../src/report/headlines.js';
import { numberCauses } from '../../src/report/rank.js';
import type { Clues, Finding } from '../../src/report/report.js';
import { entry, finding } from './results.js';

const withClues = (id: string, clues: Partial<Clues>) =>
  finding(id, id, { clues: { keys: [], places: [`at ${id}`], ...clues } });

function partition(...findings: Finding[]): string[] {
  regroup(findings);
  return causesOf(findings)
    .map((cause) =>
      cause
        .map(({ id }) => id)
        .sort()
        .join(''),
    )
    .sort();
}

test('a shared key joins findings, also through a third', () => {
  const all = [
    withClues('a', { keys: ['closed'] }),
    withClues('b', { keys: ['freed'] }),
    withClues('c', { keys: ['closed', 'freed'] }),
    withClues('d', { keys: ['freed'] }),
    withClues('e', { keys: ['other'] }),
  ];
  expect(partition(...all)).toEqual(['abcd', 'e']);
});

test('a place takes an unexplained finding to a cause, and does not join two causes', () => {
  const at = (id: string, ...keys: string[]) => withClues(id, { keys, places: ['here'] });
  expect(partition(at('a', 'closed'), at('b', 'foreign'), at('c'))).toEqual(['ac', 'b']);
});

test('a label joins nothing', () => {
  const alike = [...'abc'].map((id) => ({
    ...withClues(id, { keys: [id] }),
    label: 'an object of another type',
  }));
  expect(partition(...alike)).toEqual(['a', 'b', 'c']);
});

test.each([
  [['segfault: read at 0x0', 'segfault: read at 0x0'], 'segfault: read at 0x0'],
  [
    ['segfault: read at 0x8 (near null)', 'segfault: read at 0x10 (near null)'],
    'segfault: read at … (near null)',
  ],
  [
    ['segfault: write at 0x10 (protected memory)', 'segfault: write at 0x20 (unmapped memory)'],
    'segfault: write at …',
  ],
  [['panic: no rows (a.rs: 7)', 'panic: no rows (a.rs: 9)'], 'panic: no rows …'],
  [['panic: no rows (a.rs:7)', 'panic: bad type (a.rs:7)'], 'panic: … (a.rs:7)'],
  [['segfault: read at 0x0', 'segfault: write at 0x8'], 'segfault'],
  [['panic: no rows (a.rs:7)', 'segfault: read at 0x0'], 'panic or segfault'],
])('the title of a cause is true of each of %j', (titles, title) => {
  const cause = titles.map((text, at) => {
    const [, kind, message] = /^(\w+): (.*)/.exec(text)!;
    return finding(`id${at}`, 'f', { kind, message });
  });
  expect(causeTitle(cause as [Finding])).toBe(title);
});

test('groups and numbers do not depend on the order in which findings came', () => {
  const few = fc.uniqueArray(fc.constantFrom(...'pqrstu'), { maxLength: 2 });
  const clues = fc.record({ keys: few, places: few.map((some) => [...some, 'x']) });
  const outcome = (findings: Finding[]) => {
    regroup(findings);
    return numberCauses(findings).map(({ id, group, causeNumber }) => [id, group, causeNumber]);
  };
  const property = fc.property(fc.array(clues, { maxLength: 9 }), (all) => {
    const made = () => all.map((one, at) => withClues(`f${at}`, one));
    expect(outcome(made().reverse())).toEqual(outcome(made()));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a cause is as urgent as its most ordinary finding, and its findings stand together', () => {
  const ranked = numberCauses([
    finding('a', 'a', { use: 'misuse', kind: 'heap-overrun' }),
    finding('b', 'b', { use: 'internal', group: 'c' }),
    finding('c', 'c', { use: 'documented', kind: 'leak' }),
    finding('d', 'd', { use: 'documented', state: 'accepted' }),
  ]);
  expect(ranked.map(({ id, causeNumber }) => id + causeNumber)).toEqual(['c1', 'b1', 'a2', 'd3']);
});

test('no two causes have one headline', () => {
  const frames = [{ module: 'a.node', offset: 9, function: 'Other', file: null, line: null }];
  const headlines = headlinesOf([[finding('a', 'f')], [finding('b', 'f', { frames })], [finding('c', 'f')]]);
  expect(new Set(headlines).size).toBe(3);
  expect(headlines[1]).toBe('f: segfault: read at 0x0 at Other (a.node+0x9)');
});

test('the hints of many entries make one object that keeps them all', () => {
  const lacking = (name: string, owner: string) =>
    entry(name, 'untested', {
      configHint: `factories: { '${owner}': async (addon) => undefined },\nentries: { '${name}': { receiver: '${owner}' } },`,
    });
  const config = new Function(
    `return {${joinHints([lacking('A#x', 'A'), lacking('A#y', 'A'), lacking('B#x', 'B')])}}`,
  )();
  expect([Object.keys(config.factories), Object.keys(config.entries)]).toEqual([
    ['A', 'B'],
    ['A#x', 'A#y', 'B#x'],
  ]);
});
