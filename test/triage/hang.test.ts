import { expect, test } from 'vitest';
import { callsOf, type Program } from '../../src/program/program.js';
import { numberValue, type Value } from '../../src/program/value.js';
import { examineHang } from '../../src/triage/hang.js';
import { call } from '../mutate/slices.js';
import { crashIn, EFFORT, imagined, viewWith, type Failing } from './imagined.js';

/** What any call gives. */
const RETURNED = 1.8e12;
const STOPPED: Failing = { at: 0x110, limit: 'time' };

/** The addon here is a formula for how long a call takes, so that no test has to wait. */
function examine(program: Program, milliseconds: (size: number) => number, effort = EFFORT) {
  const sizeOf = (arg?: Value) =>
    arg?.kind === 'ref' ? RETURNED : arg?.kind === 'number' ? Number(arg.value) : undefined;
  const addon = imagined(
    (other, { timeoutMs }) =>
      callsOf(other)
        .flatMap(({ args }) => sizeOf(args[0]) ?? [])
        .some((size) => milliseconds(size) > timeoutMs) && STOPPED,
  );
  return examineHang(crashIn(program, STOPPED), addon, viewWith(), effort);
}

const verdictOn = (size: number, milliseconds: (size: number) => number) =>
  examine({ steps: [call(0, 'work', numberValue(size))] }, milliseconds);

test.each<[string, number, (size: number) => number]>([
  ['linear', 2 ** 31 - 1, (size) => size / 1000],
  ['cubic', 65536, (size) => size ** 3 / 1e6],
  ['exponential', 255, (size) => 2 ** size / 10],
  ['unsigned', -1, (size) => (size >>> 0) / 1000],
  ['exponential in its last bits', 2 ** 31 - 1, (size) => 2 ** (size % 64) / 10],
  ['a step', 1e-300, (step) => (step > 0 ? 1 / step : 0)],
  ['a sleep', Infinity, (seconds) => seconds * 1000],
])('work that grows with its argument is slow, and no hang: %s', async (_, size, milliseconds) => {
  expect(await verdictOn(size, milliseconds)).toMatchObject({ type: 'note', kind: 'slow' });
});

test.each<[string, number, (size: number) => boolean]>([
  ['a step of zero', 0, (step) => step === 0],
  ['a counter that wraps', 100_000, (count) => count > 255],
])('a call that never ends is a fault: %s', async (_, size, isStuck) => {
  expect(await verdictOn(size, (other) => (isStuck(other) ? Infinity : 0))).toMatchObject({
    type: 'fault',
    entry: 'work',
  });
});

test('work that grows with the result of another call is slow too', async () => {
  const program = { steps: [call(0, 'now'), call(1, 'work', { kind: 'ref', id: 0 })] };
  expect(await examine(program, (size) => size / 1000)).toMatchObject({ type: 'note', kind: 'slow' });
});

test('a call that only needs a little longer is dismissed', async () => {
  expect(await verdictOn(5, () => 300)).toMatchObject({ type: 'dismissed' });
});

test('without time to wait for it, a slow call is dismissed, and a hang is still a fault', async () => {
  const program = { steps: [call(0, 'work', numberValue(2 ** 31 - 1))] };
  const hurried = { ...EFFORT, waitsForSlow: false };
  expect(await examine(program, (size) => size / 1000, hurried)).toEqual({
    type: 'dismissed',
    reason: 'asked for too much',
  });
  expect(await examine(program, (size) => (size > 65535 ? Infinity : 0), hurried)).toMatchObject({
    type: 'fault',
  });
});

function examineContent(content: Value, milliseconds: (bytes: Buffer) => number) {
  const bytesOf = (arg?: Value) =>
    arg?.kind === 'bytes'
      ? Buffer.alloc(arg.length, arg.fill || '00', 'hex')
      : Buffer.from(arg?.kind === 'string' ? arg.value : '');
  const addon = imagined(
    (other, { timeoutMs }) =>
      callsOf(other)
        .map(({ args }) => bytesOf(args[0]))
        .some((bytes) => bytes.length >= 8 && milliseconds(bytes) > timeoutMs) && STOPPED,
  );
  return examineHang(crashIn({ steps: [call(0, 'work', content)] }, STOPPED), addon, viewWith(), EFFORT);
}

const buffer = (fill: string): Value => ({ kind: 'bytes', view: 'Buffer', length: 40, fill });

test.each<[string, Value, (bytes: Buffer) => number]>([
  ['a byte', buffer('fd'), (bytes) => 2 ** (bytes[5] % 32) / 10],
  ['a byte behind a mark', buffer('4b44463f'), (bytes) => (bytes.indexOf('KDF') === 0 ? 2 ** bytes[3] : 0)],
  ['a big-endian field', buffer('7f'), (bytes) => bytes.readUInt32BE(2)],
  ['a little-endian field', buffer('7f'), (bytes) => bytes.readUInt32LE(2)],
  [
    'a letter',
    { kind: 'string', value: '$H$zsalt' },
    (bytes) => (bytes[1] === 72 ? 2 ** (bytes[3] - 65) : 0),
  ],
])('a cost that is written in %s is slow, and no hang', async (_, content, milliseconds) => {
  expect(await examineContent(content, milliseconds)).toMatchObject({ type: 'note', kind: 'slow' });
});

test.each<[string, (bytes: Buffer) => boolean]>([
  ['a byte with its high bit set', (bytes) => bytes[5] >= 0x80],
  ['a field that a counter cannot reach', (bytes) => bytes.readUInt32LE(2) > 0xffff],
  ['any bytes', () => true],
])('a call that never ends on %s is a fault', async (_, isStuck) => {
  const verdict = await examineContent(buffer('fd'), (bytes) => (isStuck(bytes) ? Infinity : 0));
  expect(verdict).toMatchObject({ type: 'fault', entry: 'work' });
});
