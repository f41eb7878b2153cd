import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { compile } from '../../../target/coverage/addons.js';
import { fuzzThoroughly } from '../../../support/cli.js';
import { drive, survive } from './harness.js';

let faulty: string;
let twin: string;

beforeAll(async () => {
  const source = join(import.meta.dirname, 'addons/keeping.c');
  [faulty, twin] = await Promise.all(
    [0, 1].map((fixed) => compile(source, `-DFIXED=${fixed}`, '-fno-builtin')),
  );
});

const twice = (method: string) =>
  `await leak('${method}', undefined, () => { const port = new addon.Port(); try { port.${method}() } catch {} port.${method}() })`;

const LEAKS = [
  ['what a ring evicts', 'await leak("remember")', 'leaks 40 bytes a call'],
  ['one end of a pipe', 'await leak("probePipe")', 'leaks 1 descriptor a call'],
  ['async work and the job that it points to', 'await leak("tick")', 'leaks 16 bytes a call'],
  ['a hold on a path that throws', twice('seek'), 'leaks 1 reference count a call when it fails'],
];

test.each(LEAKS)('%s is a leak, with the stack that made it', (_, body, message) => {
  expect(drive(faulty, body).diagnosis).toMatchObject({
    message,
    site: expect.stringContaining('block from keeping.node+0x'),
  });
});

test.each([
  ['a listener that can be removed', 'await leak("addListener", () => [() => {}])'],
  ['a buffer that can be removed', 'await leak("pin", () => [Buffer.alloc(1)])'],
  ['a list with unaligned links', 'await leak("append")'],
  ['a descriptor in a table', 'await leak("watchDevice")'],
  ['a hold that was asked for', twice('ref')],
  ...LEAKS.map(([name, body]) => [`${name}, once that is fixed,`, body]),
])('%s is no leak', (_, body) => {
  expect(survive(twin, `${body}; return 'clean'`)).toBe('clean');
});

test("a write just past an earlier program's block is noticed at once", () => {
  const body = `for (const _ of [1, 2]) await program({ heap: 'after' }, addon.mark); return 'clean'`;
  expect(drive(faulty, body).diagnosis?.message).toBe('wrote 1 byte past a heap block of 5 bytes');
  expect(survive(twin, body)).toBe('clean');
});

const ENTRIES = ['*Listener', 'describe', 'corners', 'openFile', 'Port#flush'];
const fuzzed = (addon: string) =>
  fuzzThoroughly(addon, 1500, [
    ...ENTRIES.map((name) => `--only=${name}`),
    '--without=workers',
    '--without=size',
  ]);

test('a run finds leaks that need two calls, lie behind another or come with a path, and a read in the gap after a block', async () => {
  const { findings } = (await fuzzed(faulty)).report;
  expect(findings.map(({ function: entry, message }) => `${entry}: ${message}`).sort()).toEqual([
    'Port#flush: leaks 1 reference count a call',
    'addListener: leaks 1 reference a call',
    'corners: read 1 byte past a heap block of 24 bytes',
    'describe: leaks 124 bytes a call',
    'describe: leaks 72 bytes a call',
    'openFile: leaks 56 bytes a call',
  ]);
});

test('and nothing in the twin', async () => {
  const { status, report } = await fuzzed(twin);
  expect([status, report.findings]).toEqual([0, []]);
});
