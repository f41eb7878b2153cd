// The package here is plain JavaScript, so that the recorder and the cutting are tested without a process.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Recorder } from '../../../src/child/record/recorder.js';
import { callsOf, type ModuleSet, type Program } from '../../../src/program/program.js';
import { programSchema } from '../../../src/program/schema.js';
import { printExcerpt } from '../../../src/program/script.js';
import type { Message } from '../../../src/protocol/messages.js';
import { recordingOf } from '../../../src/search/usage/cut.js';
import { referenceFaults } from '../../program/references.js';
import { scratch } from '../../support/scratch.js';

function imaginedPackage() {
  class Row {
    #cells = [1];
    cell(at: number) {
      return this.#cells[at];
    }
  }
  class Db {
    #title = '';
    constructor() {}
    exec(sql: string) {
      if (sql === 'bad') throw new Error('bad');
      this.close();
      return this;
    }
    close() {}
    row() {
      return new Row();
    }
    async rows() {
      return [new Row()];
    }
    later(callback: (error: null, row: Row) => void) {
      setImmediate(() => callback(null, new Row()));
    }
    each(callback: () => unknown) {
      return callback();
    }
    counter() {
      return (step: number) => step;
    }
    set title(title: string) {
      this.#title = title;
    }
    get title() {
      return this.#title;
    }
  }
  Object.freeze(Row.prototype);
  return Object.freeze({
    Db,
    init() {},
    address: () => 1n << 40n,
    same: (value: unknown) => value,
    descriptor: () => 3,
    token: () => 'f3a9',
    peek: () => 0,
    tools: { LIMIT: 3, hash: () => 1 },
  });
}

/** The programs that the script's calls are cut into, as they would be printed. */
async function recorded(script: (addon: ReturnType<typeof imaginedPackage>) => unknown) {
  const messages: Message[] = [];
  const moduleSet: ModuleSet = { surface: 'public', root: '/addon', modules: [{ file: 'index.js' }] };
  const send = (message: Message) => messages.push(JSON.parse(JSON.stringify(message))) > 0;
  await script(new Recorder({ moduleSet, prefixes: [''] }, { send }).adopt(0, imaginedPackage()) as any);
  const programs = recordingOf(messages, 'public').cut();
  for (const program of programs) {
    expect(programSchema.parse(program)).toEqual(program);
    expect(referenceFaults(program)).toEqual([]);
  }
  const plain = ({ steps }: Program) => ({ steps: steps.map((step) => ({ ...step, caught: undefined })) });
  return { programs, last: printExcerpt(plain(programs.at(-1)!)).split('\n') };
}

test('a program holds the makers of its handles, and the calls that changed their objects', async () => {
  const { last } = await recorded(({ Db }) => {
    const [db, other] = [new Db('a'), new Db('b')];
    db.exec('create').title = 'one';
    other.exec('unrelated');
    expect(() => db.exec('bad')).toThrow('bad');
    expect(db.title).toBe('one');
    db.row().cell(0);
  });
  expect(last).toEqual([
    "const db = new addon.Db('a');",
    "db.exec('create');",
    "db.title = 'one';",
    'const row = db.row();',
    'row.cell(0);',
  ]);
});

test("entries are named as the search names them, and the package's own calls are left out", async () => {
  const { programs } = await recorded(({ Db, tools }) => {
    const db = new Db();
    db.exec('a').row().cell(0);
    db.counter()(tools.hash(tools.LIMIT));
  });
  expect(programs.map((program) => callsOf(program).at(-1)!.entry)).toEqual([
    ...['Db', 'Db#exec', 'Db#row', 'Row#cell', 'Db#counter', 'tools.hash', 'Db#counter()'],
  ]);
});

test('what a promise or a callback gives is waited for', async () => {
  const promised = await recorded(async ({ Db }) => (await new Db().rows())[0].cell(0));
  expect(promised.last.slice(1)).toEqual(['const rows = await db.rows();', 'rows[0].cell(0);']);
  const called = await recorded(
    ({ Db }) => new Promise((done) => new Db().later((_, row) => done(row.cell(0)))),
  );
  expect(called.last.slice(1)).toEqual([
    expect.stringMatching(/await .*db\.later\(done\)/),
    'later[1].cell(0);',
  ]);
});

test('a callback in the middle of a call keeps its calls and its result', async () => {
  const { programs } = await recorded(({ Db }) => {
    const db = new Db();
    expect(db.each(() => (db.close(), 7))).toBe(7);
  });
  expect(callsOf(programs[1])[1].args).toMatchObject([
    { steps: [{ entry: 'Db#close' }], result: { value: 7 } },
  ]);
});

test('an id is named by its call, and data that only comes back is not', async () => {
  const { last } = await recorded((addon) => addon.same([addon.descriptor(), addon.token(), addon.same(7)]));
  expect(last.at(-1)).toBe('addon.same([descriptor, token, 7]);');
});

test('an address is named by its call, and a set-up call comes along', async () => {
  const { last } = await recorded((addon) => (addon.init(), addon.peek(addon.address())));
  expect(last).toEqual(['addon.init();', 'const address = addon.address();', 'addon.peek(address);']);
});

test('a file travels with its program, as it was when it was first named', async () => {
  const file = join(scratch({ 'a b.txt': 'hi' }), 'a b.txt');
  const { programs } = await recorded(
    ({ Db }) => (new Db(file), writeFileSync(file, 'other'), new Db({ file })),
  );
  const path = { kind: 'path', name: '0-a_b.txt', content: '6869' };
  expect(programs.map((program) => callsOf(program)[0].args[0])).toMatchObject([
    path,
    { fields: [{ value: path }] },
  ]);
});

test('any argument is taken, and none of its code is run', async () => {
  const cyclic: any = {
    get trap() {
      throw new Error('it was run');
    },
  };
  cyclic.self = cyclic;
  const args = [
    cyclic,
    Symbol(),
    new Map(),
    new Float32Array(1 << 20),
    'ab'.repeat(1 << 20),
    Array(1e6),
    new Proxy({}, cyclic),
  ];
  const { programs } = await recorded(({ Db }) => new Db(...args));
  expect(callsOf(programs[0])[0].args.map(({ kind }) => kind)).toEqual([
    'object',
    'oddity',
    'object',
    'bytes',
    'string',
    'array',
    'object',
  ]);
  expect(JSON.stringify(programs[0]).length).toBeLessThan(4000);
});

test('a long recording is cut into short programs', async () => {
  const { programs } = await recorded(({ Db }) => {
    const db = new Db();
    for (let at = 0; at < 200; at++) db.exec(`insert ${at}`);
  });
  expect(programs).toHaveLength(201);
  expect(Math.max(...programs.map(({ steps }) => steps.length))).toBeLessThan(12);
  expect(printExcerpt(programs.at(-1)!)).toMatch(/insert 0'[^]*insert 198'[^]*insert 199'/);
});

test('the script sees the package as it is', () =>
  recorded((addon) => {
    class Mine extends addon.Db {}
    expect([new Mine() instanceof Mine, new addon.Db() instanceof addon.Db, addon.Db === addon.Db]).toEqual([
      true,
      true,
      true,
    ]);
    expect([Object.keys(addon), addon.Db.name, addon.Db.prototype.exec.length]).toEqual([
      Object.keys(imaginedPackage()),
      'Db',
      1,
    ]);
  }));
