import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { accept, type AcceptOptions } from '../../../src/triage/baseline/accept.js';
import { openBaseline } from '../../../src/triage/baseline/baseline.js';
import type { Replay } from '../../../src/triage/baseline/items.js';
import { failsRun } from '../../../src/triage/baseline/fails-run.js';
import {
  DEFAULT_BASELINE,
  originOf,
  readBaseline,
  writeBaseline,
} from '../../../src/triage/baseline/file.js';
import type { Hit } from '../../../src/triage/findings/filed.js';
import { lastingSymptomOf } from '../../../src/report/lasting-symptom.js';
import type { Finding } from '../../../src/report/report.js';
import type { NoFault } from '../../../src/triage/recheck.js';
import { ACTIVE, awkwardText, finding, results } from '../../report/results.js';
import { ENCODINGS, tempTree } from '../../support/temp-tree.js';
import { callOf, writeRun } from './folders.js';

const RELEASED = fs.readFileSync(join(import.meta.dirname, 'format-1.json'), 'utf8');
const SAME = { ...originOf(results([]).report), folder: '/home/ci' };
const REBUILT = { ...SAME, build: 'another' };

/** A finding stands for what a program hits, at the site of its id unless it has another. Nothing is a clean run. */
type Shown = Finding & { site?: string };
type Run = (stored: Parameters<Replay>[0]) => Promise<Shown | NoFault | 'not-run' | undefined>;

const hitOf = (shown: Shown): Hit => ({
  ...shown,
  script: shown.id,
  symptom: {
    ...lastingSymptomOf(shown),
    kind: shown.kind,
    site: shown.site ?? shown.id,
    entry: shown.function,
  },
});

async function judgeIn(cwd: string, run: Run, tonight = REBUILT) {
  const judgement = openBaseline(undefined, cwd).judge(tonight);
  await judgement.replay(async (stored) => {
    const now = (await run(stored)) ?? { type: 'no fault' };
    return typeof now === 'object' && 'id' in now ? hitOf(now) : now;
  }, 2);
  return { section: judgement.section, stateOf: (shown: Shown) => judgement.stateOf(hitOf(shown)) };
}

const sharing = (...keys: string[]) => ({ clues: { keys, places: ['here'] } });

/** A project whose folder `out` has these findings, all of them accepted. */
function project(findings: Finding[], options: AcceptOptions = {}) {
  const cwd = tempTree();
  const file = join(cwd, DEFAULT_BASELINE);
  writeRun(join(cwd, 'out'), findings);
  accept('out', [], { cwd, ...options });
  return {
    cwd,
    text: () => fs.readFileSync(file, 'utf8'),
    items: () => readBaseline(file).accepted,
    judge: (run: Run, tonight = REBUILT) => judgeIn(cwd, run, tonight),
    /** Plays a later night into the folder `night`. */
    async night(run: Run, found: Finding[]) {
      const judged = await this.judge(run);
      const stated = found.map((one) => ({ ...one, ...judged.stateOf(one) }));
      writeRun(join(cwd, 'night'), stated, { baseline: judged.section() }, 'another program');
    },
  };
}

describe('judging', () => {
  const rebuilt = { ...finding('moved', 'row'), site: 'line 12' };

  test('goes by what the program hits now, even where another fault has taken its id', async () => {
    const judged = await project([finding('old', 'row')], { reason: 'by design' }).judge(async (stored) => {
      expect(stored).toMatchObject({ function: 'row', kind: 'segfault', program: callOf('row', 'old') });
      return rebuilt;
    });
    expect(judged.stateOf(rebuilt)).toEqual({ state: 'accepted', acceptedBecause: 'by design' });
    expect(judged.stateOf({ ...finding('old', 'row'), site: 'line 10' })).toEqual({ state: 'new' });
    expect(judged.section()).toMatchObject({
      file: DEFAULT_BASELINE,
      entries: [{ function: 'row', kind: 'segfault', state: 'still-there', reason: 'by design' }],
    });
  });

  test('on the same binary, the stored id holds wherever its program strikes on replay', async () => {
    const elsewhere = { ...rebuilt, kind: 'heap-corruption' };
    const judged = await project([finding('old', 'row')]).judge(async () => elsewhere, SAME);
    expect(judged.stateOf({ ...finding('old', 'row'), site: 'line 10' }).state).toBe('accepted');
    expect(judged.stateOf(elsewhere).state).toBe('accepted');
    expect(judged.stateOf({ ...finding('third', 'row'), site: 'line 14' }).state).toBe('new');
  });

  test('on the same binary, a program that now fails an assertion has met a new fault', async () => {
    const other = { ...rebuilt, kind: 'assertion' };
    const judged = await project([finding('old', 'row')]).judge(async () => other, SAME);
    expect(judged.stateOf(other).state).toBe('new');
  });

  test.each([
    ['leak', 'open', 'accepted'],
    ['leak', 'other', 'new'],
    ['segfault', 'open', 'new'],
  ])('a %s that was stored for the last call, and now shows in %s, is %s', async (kind, entry, state) => {
    const { cwd, text } = project([finding('old', 'close', { kind })]);
    const file = JSON.parse(text());
    file.accepted[0].replay.program.steps = [callOf('open').steps[0], { ...callOf('close').steps[0], id: 1 }];
    fs.writeFileSync(join(cwd, DEFAULT_BASELINE), JSON.stringify(file));
    const now = finding('moved', entry, { kind });
    expect((await judgeIn(cwd, async () => now)).stateOf(now).state).toBe(state);
  });

  test('what an old id accepted before the replay does not keep its item alive', async () => {
    const { cwd } = project([finding('old', 'row')]);
    const judged = openBaseline(undefined, cwd).judge(REBUILT);
    const usurper = hitOf({ ...finding('old', 'row'), kind: 'assertion' });
    await judged.replay(async () => (judged.stateOf(usurper), usurper), 1);
    expect(judged.stateOf(usurper).state).toBe('new');
    expect(judged.section()?.entries).toEqual([]);
  });

  test('knows one native fault behind another wrapper, but not its twin in another function', async () => {
    const judged = await project([finding('old', 'row')]).judge(async () => rebuilt);
    expect(judged.stateOf({ ...rebuilt, id: 'b', function: 'rows' }).state).toBe('accepted');
    expect(judged.stateOf({ ...rebuilt, id: 'c', function: 'col', nativeFunction: 'col' }).state).toBe('new');
  });

  test('an accepted overrun covers a bare segfault in its place, but no other overrun and no other place', async () => {
    const read = finding('read', 'row', { kind: 'buffer-overrun', ...sharing('read') });
    const judged = await project([read], { by: 'finding' }).judge(async () => read);
    const stateOf = (change: object) => judged.stateOf({ ...read, id: 'b', ...change }).state;
    expect(stateOf({ kind: 'segfault', ...sharing() })).toBe('accepted');
    expect(stateOf({ kind: 'segfault', clues: { keys: [], places: ['there'] } })).toBe('new');
    expect(stateOf(sharing('write'))).toBe('new');
  });

  const inFunction = (name: string) => ({
    frames: [{ module: 'a.node', offset: 1, function: name, file: 'a.c', line: 3 }],
  });
  const asserting = (what: string, line: number) => ({
    kind: 'assertion',
    message: `Assertion ${what} failed (a.c:${line})`,
  });

  test.each<[string, Partial<Finding>, Partial<Finding>]>([
    ['of another kind', {}, { kind: 'hang' }],
    ['in another of its calls', {}, { function: 'Decoder' }],
    ['of an overrun in place of a null read', { nearNull: true }, { kind: 'heap-overrun' }],
    ['of a wild read in place of a null read', { nearNull: true }, { nearNull: false }],
    ['in another function', inFunction('Row'), inFunction('Find')],
    ['of another assertion', asserting("`rows'", 7), asserting("`is_open'", 7)],
  ])(
    'a program that now dies %s has met a new fault, and does not show its own fixed',
    async (_, then, now) => {
      const hit = finding('moved', 'row', now);
      const judged = await project([finding('old', 'row', then)], { by: 'cause' }).judge(async () => hit);
      expect(judged.stateOf(hit).state).toBe('new');
      expect(judged.section()).toMatchObject({
        entries: [],
        notSeen: [{ why: expect.stringContaining('moved') }],
      });
    },
  );

  test.each<[string, Partial<Finding>, Partial<Finding>]>([
    ['an assertion on another line', asserting("`rows'", 7), asserting("`rows'", 9)],
    ['a double free that no guard sees', { kind: 'double-free' }, { kind: 'heap-corruption' }],
  ])('%s is still the accepted fault', async (_, then, now) => {
    const hit = finding('moved', 'row', now);
    const judged = await project([finding('old', 'row', then)]).judge(async () => hit);
    expect(judged.stateOf(hit).state).toBe('accepted');
  });

  test.each<[string, NoFault, typeof SAME]>([
    ['stops early', { type: 'no fault', doubt: 'it stops early' }, REBUILT],
    ['runs clean on the very same binary', { type: 'no fault' }, SAME],
  ])('an item whose program %s is not seen, and is not pruned', async (_, now, tonight) => {
    const known = project([finding('old', 'row')]);
    const baseline = (await known.judge(async () => now, tonight)).section();
    expect(baseline).toMatchObject({ entries: [], notSeen: [{ function: 'row' }] });
    writeRun(join(known.cwd, 'night'), [], { baseline });
    expect(accept('night', [], { cwd: known.cwd, prune: true }).dropped).toEqual([]);
  });

  test('a fault that does not recur is fixed, until the search meets its very id', async () => {
    const judged = await project([finding('race', 'row')]).judge(async () => undefined);
    expect(judged.stateOf(finding('other', 'row', { group: 'race' })).state).toBe('new');
    expect(judged.section()?.entries[0].state).toBe('mended');
    expect(judged.stateOf(finding('race', 'row')).state).toBe('accepted');
    expect(judged.section()?.entries[0].state).toBe('still-there');
  });

  test('a program that another target survives is not called fixed', async () => {
    const judged = await project([finding('a', 'row')]).judge(async () => undefined, {
      ...REBUILT,
      target: 'other',
    });
    expect(judged.section()?.entries).toEqual([]);
  });

  test('a pattern accepts its native function behind a wrapper, unless the public API reaches it', async () => {
    const judged = await project([finding('a', 'row')], { entries: ['row'] }).judge(async () => undefined);
    expect(judged.stateOf(finding('z', 'rows', { nativeFunction: 'row' })).state).toBe('accepted');
    expect(judged.stateOf(finding('y', 'rows', { nativeFunction: 'row', reach: 'public' })).state).toBe(
      'new',
    );
  });

  test('a program that could not be run is not called fixed', async () => {
    expect((await project([finding('a', 'row')]).judge(async () => 'not-run')).section()?.entries).toEqual(
      [],
    );
  });

  test.each([
    ['cause', 'accepted'],
    [undefined, 'accepted'],
    ['finding', 'new'],
  ] as const)('by %s, a further function that shares its code is %s', async (by, state) => {
    const { judge } = project([finding('a', 'f', sharing('then'))], { by });
    const judged = await judge(async () => finding('b', 'f', sharing('now')));
    expect(judged.stateOf(finding('x', 'added', sharing('now'))).state).toBe(state);
    expect(judged.stateOf(finding('y', 'added', { group: 'b', ...sharing('then') })).state).toBe('new');
  });

  test.each(['Raw#*', '(module)'])('the pattern %s accepts any fault of its entries', async (pattern) => {
    const name = pattern.replace('*', 'peek');
    const { judge, items } = project([finding('a', name)], { entries: [pattern], reason: 'raw' });
    const judged = await judge(async () => undefined);
    expect(judged.stateOf(finding('z', name, { kind: 'hang' }))).toEqual({
      state: 'accepted',
      acceptedBecause: 'raw',
    });
    expect(judged.stateOf(finding('a', 'Safe#peek')).state).toBe('new');
    expect(items()).toEqual([]);
  });

  test('with no file there is no section, and a warning only if one was named', async () => {
    const cwd = tempTree();
    expect(openBaseline(undefined, cwd).warning).toBeUndefined();
    expect((await judgeIn(cwd, async () => undefined)).section()).toBeUndefined();
    expect(openBaseline('known.json', cwd).warning).toContain('known.json');
  });
});

describe('accept', () => {
  const [a, b] = [finding('a', 'alpha'), finding('b', 'Beta')];

  test('writes the same small file whatever the order, with no trace of the machine', () => {
    const text = project([a, b]).text();
    expect(project([b, a]).text()).toBe(text);
    expect(text).toMatch(/"script": "addon\.Beta\('b'\);"[^]*"script": "addon\.alpha\('a'\);"/);
    expect(text).not.toContain('/home/ci');
    expect(text.split('\n').length).toBeLessThan(32);
  });

  test('adds to what is there, and keeps reasons and what people added', () => {
    const { cwd, items, text } = project([a], { reason: 'first' });
    fs.writeFileSync(join(cwd, DEFAULT_BASELINE), text().replace('"by"', '"ticket": 7, "by"'));
    writeRun(join(cwd, 'out'), [a, b], {}, 'shrunk otherwise');
    expect(accept('out', [], { cwd }).added).toEqual([{ function: 'Beta', kind: 'segfault' }]);
    expect(items()).toMatchObject([{ reason: null }, { reason: 'first', ticket: 7 }]);
  });

  test('after a rebuild, updates the moved fault and keeps it beside the one that took its id', async () => {
    const known = project([a]);
    const moved = finding('moved', 'alpha');
    await known.night(async () => moved, [moved, a]);
    expect(accept('night', ['moved'], { cwd: known.cwd, reason: 'why' })).toMatchObject({
      added: [],
      updated: 1,
    });
    expect(accept('night', [], { cwd: known.cwd }).added).toHaveLength(1);
    expect(
      known
        .items()
        .map(({ reason }) => String(reason))
        .sort(),
    ).toEqual(['null', 'why']);
  });

  test('prunes only what was fixed, and accepts nothing meanwhile', async () => {
    const second = finding('a2', 'alpha');
    const known = project([a, second]);
    await known.night(
      async ({ program }) => (JSON.stringify(program).includes('"a2"') ? second : undefined),
      [b],
    );
    expect(accept('night', [], { cwd: known.cwd, prune: true }).dropped).toHaveLength(1);
    expect(known.items().map(({ id }) => id)).toEqual(['a2']);
  });

  test('writes to the file that the run used, if that is in the project', () => {
    const cwd = tempTree();
    writeRun(join(cwd, 'out'), [a], { baseline: { file: 'ci/known.json', entries: [] } });
    expect(accept('out', [], { cwd }).file).toBe(join(cwd, 'ci/known.json'));
    expect(() => accept('../out', [], { cwd: join(cwd, 'ci') })).not.toThrow();
    writeRun(join(cwd, 'out'), [a], { baseline: { file: '../known.json', entries: [] } });
    expect(() => accept('../out', [], { cwd: join(cwd, 'ci') })).toThrow('outside this folder');
  });

  test.each([
    [['b', 'alpha'], {}, "no finding 'alpha'. Did you mean a?"],
    [[], { entries: ['alpah'] }, "matches no entry. Did you mean 'alpha'?"],
    [[], { prune: true }, 'used no baseline'],
  ])('refuses %j %j and writes nothing', (ids, options, message) => {
    const cwd = tempTree();
    writeRun(join(cwd, 'out'), [a, b]);
    expect(() => accept('out', ids, { cwd, ...options })).toThrow(message);
    expect(fs.readdirSync(cwd)).toEqual(['out']);
  });
});

describe('the file', () => {
  test.each(Object.entries(ENCODINGS))('of format 1 opens, saved as %s', async (_, encode) => {
    const hit = finding('now', 'chunkCount', { kind: 'arithmetic' });
    const judged = await judgeIn(tempTree({ [DEFAULT_BASELINE]: encode(RELEASED) }), async () => hit);
    expect(judged.stateOf(hit).acceptedBecause).toBe('unchecked by design');
    expect(judged.stateOf(finding('x', 'rawPeek')).acceptedBecause).toBe('takes addresses');
  });

  test.each([
    [
      RELEASED.replace('"formatVersion": 1', '"formatVersion": 2'),
      /formatVersion 2, which is newer.*Upgrade/,
    ],
    [RELEASED.slice(0, 200), /damaged: it is not valid JSON at line \d+/],
    [RELEASED.replace('"op": "call"', '"op": "eval"'), /damaged: accepted\.0\.replay\.program\.steps\.0/],
    ['', /damaged: it is empty/],
    ['{"name": "a package"}', /is no baseline/],
  ])('is refused and left untouched: %#', (text, message) => {
    const cwd = tempTree({ [DEFAULT_BASELINE]: text });
    writeRun(join(cwd, 'out'), [finding('a', 'f')]);
    expect(() => openBaseline(undefined, cwd)).toThrow(message);
    expect(() => accept('out', [], { cwd })).toThrow(message);
    expect(fs.readFileSync(join(cwd, DEFAULT_BASELINE), 'utf8')).toBe(text);
  });

  test('gives back any text, and holds none that acts on a terminal', () => {
    const file = join(tempTree({ 'b.json': RELEASED }), 'b.json');
    const baseline = readBaseline(file);
    const property = fc.property(awkwardText, (text) => {
      Object.assign(baseline.accepted[0], { function: text, reason: text });
      baseline.accepted[0].replay.program = callOf(text, text);
      writeBaseline(file, baseline);
      expect(readBaseline(file)).toEqual(baseline);
      expect(fs.readFileSync(file, 'utf8')).not.toMatch(ACTIVE);
    });
    fc.assert(property, { seed: 1 });
  });
});

test.each([
  [[], true],
  [['segfault'], true],
  [['hang'], false],
  [['public'], false],
  [['public', 'segfault'], true],
])('failing on %j: %s', (failOn, failed) => {
  const accepted = finding('b', 'g', { kind: 'hang', reach: 'public', state: 'accepted' });
  expect(failsRun({ findings: [finding('a', 'f', { reach: 'native-only' }), accepted] }, failOn)).toBe(
    failed,
  );
  expect(failsRun({ findings: [accepted] }, failOn)).toBe(false);
});
