// The addon can write anywhere in its child's journal.
import { writeSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { CHECKS } from '../../src/detect/checks/registry.js';
import { diagnose } from '../../src/detect/crash/diagnose.js';
import { parseCrashRecords } from '../../src/executor/crash-record.js';
import { Journal } from '../../src/executor/journal.js';
import { messageSchema, parseMessages } from '../../src/executor/message-schema.js';
import { interpret, readRawResult } from '../../src/executor/run.js';
import { CRASH, HEAD_WORDS, LOG, PHASE, PHASES, TRACE, WORD } from '../../src/protocol/journal-layout.js';
import type { ProcessEnd, Run } from '../../src/protocol/outcome.js';
import { scratch } from '../support/scratch.js';

const NAMES = ['open', 'read'];
const SEGFAULT: ProcessEnd = { signal: 'SIGSEGV', output: '' };
const RECORD = `fault 11 1 16 140737488346000 1 read
frame 4660 4608 /a folder/addon.node
frame 9000 0 /usr/bin/node
fact native read
stack freed
frame 4700 4608 /a folder/addon.node
`;
const MESSAGES = [
  { type: 'binary', path: '/addon.node' },
  { type: 'refusals', counts: [['no', 2]] },
  { type: 'comparisons', pairs: [['00', 'ff']] },
  {
    type: 'observation',
    index: 1,
    keys: [5],
    reads: [[0, 'a']],
    products: [],
    members: [],
    harvest: [{ kind: 'string', value: 'a' }],
    gavePromise: false,
    calledBack: false,
    newCode: true,
  },
];
const LINES = MESSAGES.map((message) => `${JSON.stringify(message)}\n`).join('');

const journal = new Journal(scratch());
afterAll(() => journal.close());

function runOf(
  words: Record<number, number>,
  crash: Buffer,
  log: Buffer,
  ending: ProcessEnd,
  whole = false,
): Run {
  const head = new Uint32Array(HEAD_WORDS);
  Object.assign(head, { [WORD.crashLength]: crash.length, [WORD.logLength]: log.length }, words);
  for (const [start, bytes] of [
    [0, head],
    [CRASH.start, crash],
    [TRACE.start, crash],
    [LOG.start, log],
  ] as const)
    writeSync(journal.descriptor, bytes, 0, bytes.byteLength, start);
  return interpret({ ...readRawResult(journal, NAMES, ending), milliseconds: 1 }, NAMES, whole);
}

const IN_READ = {
  [WORD.index]: 7,
  [WORD.phase]: PHASE.call,
  [WORD.entry]: 1,
  [WORD.counters + 2]: 5,
  [WORD.counters + 3]: 4,
};

test('reads a sound journal', () => {
  const run = runOf(IN_READ, Buffer.from(RECORD), Buffer.from(LINES), SEGFAULT);
  expect(run).toMatchObject({
    index: 7,
    entry: 'read',
    counts: [{ name: 'read', calls: 5, accepted: 4 }],
    messages: MESSAGES,
  });
  expect(run.exit).toMatchObject({
    phase: 'call',
    record: {
      signal: 'SIGSEGV',
      address: 16n,
      access: 'read',
      frames: [{ module: '/a folder/addon.node', offset: 4660, start: 4608 }, { offset: 9000 }],
      facts: { native: 'read' },
      stacks: { freed: [{ offset: 4700 }] },
    },
  });
});

test('what ends a child after its job is no crash, unless its teardown is under test', () => {
  const exitOf = (whole: boolean) =>
    runOf({ [WORD.finished]: 1 }, Buffer.from(RECORD), Buffer.alloc(0), SEGFAULT, whole).exit;
  expect(exitOf(false)).toBeUndefined();
  expect(exitOf(true)?.signal).toBe('SIGSEGV');
});

test('a fault on another thread is not the running call', () => {
  const record = Buffer.from(RECORD.replace('1 read', '0 read'));
  expect(runOf(IN_READ, record, Buffer.alloc(0), SEGFAULT).exit?.phase).toBe('async');
});

test('a record or a log that is cut short keeps its whole lines, and invents nothing', () => {
  const { frames } = parseCrashRecords(RECORD)[0]!;
  for (let length = 0; length < RECORD.length; length++) {
    const cut = RECORD.slice(0, length);
    const count = cut.split('\n').length - 1;
    expect(parseCrashRecords(cut)[0]?.frames).toEqual(count === 0 ? undefined : frames.slice(0, count - 1));
  }
  for (let length = 0; length < LINES.length; length++)
    expect(parseMessages(LINES.slice(0, length))).toEqual(
      MESSAGES.slice(0, LINES.slice(0, length + 1).split('\n').length - 1),
    );
});

test.each([
  'null',
  '{"type":"unheard of"}',
  '{"type":"slow","index":-1,"milliseconds":1}',
  '{"type":"comparisons","pairs":[["0","zz"]]}',
  JSON.stringify({ ...MESSAGES[3], harvest: [{ kind: 'path', name: '../outside' }] }),
  JSON.stringify({ ...MESSAGES[3], harvest: [{ kind: 'bigint', value: '1; f()' }] }),
  JSON.stringify({ ...MESSAGES[3], harvest: 0 }).replace(
    '"harvest":0',
    `"harvest":[${'{"kind":"proxy","target":'.repeat(20_000)}0${'}'.repeat(20_000)}]`,
  ),
])('leaves out malformed message %#, and keeps those around it', (line) => {
  expect(parseMessages(`${LINES}${line}\n${LINES}`)).toEqual([...MESSAGES, ...MESSAGES]);
});

const damaged = (text: string) =>
  fc.oneof(
    fc.uint8Array({ maxLength: 300, size: 'max' }).map((bytes) => Buffer.from(bytes)),
    fc
      .array(
        fc.tuple(fc.nat(text.length - 1), fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('09- \n"')))),
        { maxLength: 5 },
      )
      .map((changes) => Object.assign(Buffer.from(text), Object.fromEntries(changes))),
  );

test('whatever a journal holds, it gives a valid run and a diagnosis', () => {
  const words = fc.dictionary(
    fc.nat(WORD.counters + 2 * NAMES.length).map(String),
    fc.oneof(fc.nat(8), fc.nat(8), fc.nat(2 ** 32 - 1)),
    { size: 'medium' },
  );
  const endings = fc.constantFrom<ProcessEnd>(
    SEGFAULT,
    { signal: 'SIGABRT', output: '' },
    { status: 3, output: '' },
    { output: '' },
  );
  const property = fc.property(
    words,
    damaged(RECORD),
    damaged(LINES),
    endings,
    (head, crash, log, ending) => {
      const { exit, counts, entry, index, messages } = runOf(head, crash, log, ending);
      expect([undefined, ...NAMES]).toContain(entry);
      expect(Number.isInteger(index) && index >= 0).toBe(true);
      for (const { name, calls, accepted } of counts)
        expect(NAMES.includes(name) && accepted <= calls).toBe(true);
      for (const message of messages) expect(messageSchema.safeParse(message).success).toBe(true);
      if (!exit) return;
      expect(PHASES).toContain(exit.phase);
      expect(exit.signal).toBe(ending.signal);
      expect(exit.record?.frames.every(({ offset }) => Number.isSafeInteger(offset)) ?? true).toBe(true);
      expect(
        diagnose(exit, { isTarget: (module) => module.endsWith('.node'), sandboxed: true, checks: CHECKS })
          .kind,
      ).toMatch(/^[a-z-]+$/);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});
