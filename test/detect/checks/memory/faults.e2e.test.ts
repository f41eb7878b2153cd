import { describe, expect, test } from 'vitest';
import { sharperWatch } from '../../../../src/detect/checks/memory/guard-faults.js';
import { sanitizerRecord } from '../../../../src/detect/checks/sanitizer/faults.js';
import { SANITIZED, SILENT } from '../../../fixtures/faults.js';
import { drive, survive } from './harness.js';

const guarded = (side: string, calls: string, ops = ['call']) =>
  `await program({ bytes: '${side}', heap: '${side}' }, async (bytes) => { ${calls} }, ${JSON.stringify(ops)})`;

const TRIGGERS: Record<string, string> = {
  countPairs: guarded('after', 'addon.countPairs(bytes(13))'),
  sumDeltas: guarded('before', 'addon.sumDeltas(bytes(13))'),
  blankLine: guarded('after', 'addon.blankLine(bytes(13))'),
  rowWeight: guarded('after', 'addon.rowWeight(363)'),
  initial: guarded('after', 'addon.initial("name")'),
  parseLevel: guarded('before', 'addon.parseLevel(10)'),
  firstAfter: guarded('after', 'const b = bytes(5); addon.firstAfter(b, () => watcher.detach(b.buffer))', [
    'let',
  ]),
  'Reader#peek': guarded(
    'after',
    'const r = (() => new addon.Reader(bytes(5)))(); await collect(); r.peek()',
    ['gc'],
  ),
  decimate: 'await uninitialised("decimate", () => [Buffer.alloc(10, 1)])',
  newHeader: 'await uninitialised("newHeader")',
  median: 'await leak("median", () => [Buffer.from([3, 2, 1])])',
  readZeros: 'await leak("readZeros", () => [17])',
  notify: 'await leak("notify", () => [() => {}])',
  workerCount: 'await leak("workerCount")',
  twice: guarded('after', 'addon.twice(2 ** 30)'),
  daysIn: guarded('after', 'addon.daysIn(12)'),
};

describe.each([...SILENT, ...SANITIZED])('$name', ({ name, faults }) => {
  test.each(faults)('$entry is a $kind, at one site in two processes', ({ entry, kind, message, stacks }) => {
    const { diagnosis, exit } = drive(name, TRIGGERS[entry]);
    expect(diagnosis, exit.output).toMatchObject({ kind, message: expect.stringMatching(message) });
    expect(Object.keys((sanitizerRecord(exit) ?? exit.record)!.stacks!).sort()).toEqual(stacks ?? []);
    // A leaked thread keeps the site from which its released id was made.
    expect(diagnosis!.site).toContain(entry === 'workerCount' ? 'threads workerCount' : `${name}.node+0x`);
    expect(drive(name, TRIGGERS[entry]).diagnosis!.site).toBe(diagnosis!.site);
  });

  test('the twin is clean', () => {
    const all = faults.map(({ entry }) => TRIGGERS[entry]).join(';');
    expect(survive(`${name}_fixed`, `${all}; return 'clean'`)).toBe('clean');
  });
});

test('a leaked thread is blamed on the call that started it, not on a later one that fails', () => {
  const { exit } = drive(
    'leaky',
    'await leakAmong(["workerCount"], ["median", () => [Buffer.from([3, 2, 1])]])',
  );
  expect(exit.record!.facts).toMatchObject({ resource: 'threads', entry: 'workerCount' });
});

test('a lost reference is blamed on the call that made it, whatever its wrapper is called', () => {
  const calls = '["tell", undefined, () => addon.notify(() => {})], ["idle", undefined, () => 0]';
  const { exit } = drive('leaky', `await leakAmong(${calls})`);
  expect(exit.record!.facts).toMatchObject({ resource: 'references', entry: 'tell' });
});

describe('a damaged canary', () => {
  test.each([
    ['rows', 'addon.rowWeight(363)', { heap: 'after' }, 'wrote 1 byte past a heap block of 363 bytes'],
    ['rows', 'addon.rowWeight(363)', { heap: 'before' }, 'wrote 1 byte past a heap block of 363 bytes'],
    [
      'overruns',
      'addon.blankLine(bytes(13))',
      { bytes: 'before' },
      'wrote 1 byte past argument 0 (Buffer of 13 bytes)',
    ],
  ] as const)('in %s by %s under %o leads to the writing instruction', (name, call, watch, message) => {
    const run = (under: object) => drive(name, `await program(${JSON.stringify(under)}, (bytes) => ${call})`);
    const blunt = run(watch);
    expect(blunt.exit.signal).toBe('SIGABRT');
    expect(blunt.diagnosis!.message).toBe(message);

    const sharp = run(sharperWatch(watch, blunt.exit.record!)!);
    expect(sharp.exit.record).toMatchObject({ signal: 'SIGSEGV', access: 'write' });
    expect(sharp.exit.record!.frames[0].module).toContain(name);
    expect(sharp.diagnosis).toMatchObject({ kind: blunt.diagnosis!.kind, message });
    expect(sharperWatch(watch, sharp.exit.record!)).toBeUndefined();
  });

  test('shows a write before a view inside a larger buffer', () => {
    const calls =
      'bytes(1); const v = bytes(3, { view: "Uint16Array", offset: 2 }); new Uint8Array(v.buffer)[v.byteOffset - 2] = 1';
    expect(drive('overruns', guarded('after', calls)).diagnosis!.message).toBe(
      'wrote 2 bytes before argument 1 (Uint16Array of 6 bytes)',
    );
  });
});

test('a leak is counted in bytes a call, and blamed on its entry', () => {
  const { diagnosis, exit } = drive('leaky', 'await leak("median", () => [Buffer.alloc(100, "ba")])');
  expect(diagnosis!.message).toBe('leaks 100 bytes a call when it fails');
  expect(exit.record!.facts!.entry).toBe('median');
});

test('an overrun of a block that fills its pages is caught where it happens', () => {
  const { diagnosis } = drive('overruns', guarded('after', 'addon.countPairs(bytes(3 * 4096))'));
  expect(diagnosis!.message).toBe('read 1 byte past argument 0 (Buffer of 12288 bytes)');
});
