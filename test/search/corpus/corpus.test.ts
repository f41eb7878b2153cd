import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { Secrets } from '../../../src/executor/sandbox/secrets.js';
import { corpusKey, openCorpus } from '../../../src/search/corpus/corpus.js';
import { OpenFindings, type OpenFinding } from '../../../src/search/corpus/open-findings.js';
import { LIMITS } from '../../../src/search/corpus/snapshot.js';
import { callOf } from '../../triage/baseline/folders.js';
import { tempTree } from '../../support/temp-tree.js';

const learnedSchema = z.object({ arity: z.number() });
const target = (dir: string, place = 'addon.node') => ({ name: 'addon', path: join(dir, '..', place) });
const open = (dir: string, limits = LIMITS) => openCorpus(dir, target(dir), learnedSchema, { limits });
const entry = (...args: (string | number)[]) => ({
  programs: args.map((arg) => callOf('f', arg)),
  learned: { arity: 1 },
});
const folderIn = (dir: string) => join(dir, fs.readdirSync(dir)[0]);
const filesIn = (dir: string) =>
  fs
    .readdirSync(folderIn(dir))
    .filter((name) => name !== '.npmignore')
    .map((name) => join(folderIn(dir), name));

test('a run starts where the last ended, and other targets keep apart', () => {
  const dir = tempTree();
  open(dir).save(
    new Map([
      ['f', entry(1, 2)],
      ['g', entry(3)],
    ]),
  );
  const second = open(dir);
  second.load();
  second.save(new Map([['f', { ...entry(4, 2), learned: { arity: 2 } }]]));
  expect(Object.fromEntries(open(dir).load())).toEqual({
    f: { ...entry(4, 2, 1), learned: { arity: 2 } },
    g: entry(3),
  });
  expect(filesIn(dir)).toHaveLength(1);
  expect(openCorpus(dir, { ...target(dir), name: '../addon' }, learnedSchema).load().size).toBe(0);
  expect(fs.readdirSync(dir)).toHaveLength(2);
});

test('format 1 opens, and programs outlive a signature that no longer fits', () => {
  const dir = tempTree({
    'addon-613c3abf/1-a.json': `{"formatVersion":1,"entries":[
      {"key":"native f","learned":{"arity":3},"programs":[{"steps":[{"op":"gc"}]}]},
      {"key":"public f","learned":"in another form","programs":[{"steps":[]}]}]}`,
  });
  const loaded = open(dir).load();
  expect(loaded.get(corpusKey('native', 'f'))).toEqual({
    learned: { arity: 3 },
    programs: [{ steps: [{ op: 'gc' }] }],
  });
  expect(loaded.get(corpusKey('public', 'f'))).toEqual({ programs: [{ steps: [] }] });
});

test('stays within its bounds, in which each entry keeps its newest programs', () => {
  const dir = tempTree();
  const limits = { bytes: 6000, programsForAnEntry: 5, itemBytes: 500 };
  for (let night = 1; night <= 12; night++) {
    const corpus = open(dir, limits);
    corpus.load();
    const keys = Array.from({ length: night }, (_, at) => `f${at}`);
    corpus.save(new Map(keys.map((key) => [key, entry('x'.repeat(500), night, -night, night + 0.5)])));
    expect(filesIn(dir).reduce((sum, file) => sum + fs.statSync(file).size, 0)).toBeLessThanOrEqual(
      limits.bytes,
    );
    const loaded = open(dir).load();
    for (const key of keys) {
      expect(loaded.get(key)?.programs[0]).toEqual(callOf('f', night));
      expect(loaded.get(key)?.programs.length).toBeLessThanOrEqual(5);
    }
  }
});

test.each([
  ['{"formatVersion":2}', /formatVersion 2, which is newer/],
  ['{"formatVersion":1,"entr', /is damaged: it is not valid JSON/],
  ['{"formatVersion":1,"entries":[{"key":"f","programs":[7]}]}', /is damaged: entries\.0\.programs\.0/],
])('%s is named and left untouched, and the rest is used', (text, message) => {
  const dir = tempTree();
  open(dir).save(new Map([['f', entry(1)]]));
  const file = join(folderIn(dir), '1-a.json');
  fs.writeFileSync(file, text);
  const corpus = open(dir);
  expect(corpus.load().get('f')).toEqual(entry(1));
  corpus.save(new Map([['g', entry(2)]]));
  expect(corpus.warnings).toEqual([expect.stringMatching(message)]);
  expect(fs.readFileSync(file, 'utf8')).toBe(text);
});

test("two runs that began alike keep each other's programs for one entry", () => {
  const dir = tempTree();
  open(dir).save(new Map([['f', entry(0)]]));
  const runs = [open(dir), open(dir)];
  for (const run of runs) run.load();
  runs.forEach((run, at) => run.save(new Map([['f', entry(at + 1)]])));
  expect(new Set(open(dir).load().get('f')?.programs)).toEqual(new Set(entry(0, 1, 2).programs));
});

test('saves as the run goes, and at its end', async () => {
  const dir = tempTree();
  const entries = new Map([['f', entry(1)]]);
  const finish = open(dir).keepSaving(() => entries, 10);
  await vi.waitFor(() => expect(open(dir).load().has('f')).toBe(true));
  entries.set('g', entry(2));
  finish();
  expect(open(dir).load().has('g')).toBe(true);
});

test('a file in the place of the folder is refused at once', () => {
  expect(() => open(join(tempTree({ corpus: '' }), 'corpus'))).toThrow(/Cannot keep the corpus.*--corpus/);
});

test('targets of one name keep their own programs, and one that has moved starts from the old ones', () => {
  const dir = tempTree();
  const limits = { ...LIMITS, programsForAnEntry: 2 };
  const night = (place: string, ...args: number[]) => {
    const corpus = openCorpus(dir, target(dir, place), learnedSchema, { limits });
    const loaded = corpus.load().get('f');
    corpus.save(new Map([['f', entry(...args)]]));
    return loaded;
  };
  night('one/addon.node', 1, 2);
  expect(night('two/addon.node', 3, 4)).toEqual(entry(1, 2));
  expect(night('one/addon.node')).toEqual(entry(1, 2));
  expect(night('two/addon.node')).toEqual(entry(3, 4));
});

describe('open findings', () => {
  const finding: OpenFinding = {
    function: 'f',
    kind: 'segfault',
    runs: 1,
    replay: { surface: 'native', modules: [{ file: '' }], program: callOf('f', 1) },
  };
  const store = (dir: string, path: string) => new OpenFindings(dir, { name: 'addon', path }, () => {});
  /** All that it loads is replayed, and `open` is what still fails. */
  const night = (dir: string, path: string, open: OpenFinding[]) => {
    store(dir, path).update(open, [...store(dir, path).load().keys()]);
    return [...store(dir, path).load().values()];
  };

  test('are removed only by their own target, in any checkout', () => {
    const dir = tempTree();
    const [first, second] = [tempTree({ '.git/HEAD': '' }), tempTree({ '.git/HEAD': '' })];
    night(dir, join(first, 'one/addon.node'), [finding]);
    expect(night(dir, join(first, 'two/addon.node'), [])).toMatchObject([finding]);
    expect(night(dir, join(second, 'one/addon.node'), [])).toEqual([]);
  });

  test('of an earlier release are kept until a target shows that they are its own', () => {
    const dir = tempTree();
    const [one, two] = [target(dir, 'one').path, target(dir, 'two').path];
    night(dir, one, [finding]);
    const [file] = filesIn(dir);
    fs.renameSync(file, file.replace(/-\w+\.json$/, '.json'));
    expect(night(dir, two, [])).toMatchObject([finding]);
    expect(night(dir, one, [finding])).toMatchObject([finding]);
    expect(night(dir, one, [])).toEqual([]);
  });
});

test('an owner that needs a variable outlasts a run without that variable', () => {
  const dir = tempTree();
  const limits = { ...LIMITS, programsForAnEntry: 2 };
  const secrets = new Secrets(['KEY=k3y-0f-th3-t3st']);
  const withKey = () => openCorpus(dir, target(dir), learnedSchema, { limits, secrets });
  withKey().save(new Map([['f', { ...entry('k3y-0f-th3-t3st'), owners: 1 }]]));
  const without = open(dir, limits);
  expect(without.load().get('f')?.programs).toEqual([]);
  without.save(new Map([['f', { ...entry(1, 2, 3, 4), owners: 1 }]]));
  expect(withKey().load().get('f')).toMatchObject({
    owners: 2,
    programs: secrets.mask(entry(1, 'k3y-0f-th3-t3st', 2, 3).programs),
  });
});
