// The addon here is a formula for how long a call takes, so that no test has to wait.
import { expect, test } from 'vitest';
import { callsOf, type Program } from '../../src/program/program.js';
import { numberValue } from '../../src/program/value.js';
import type { Reproducer } from '../../src/executor/reproducer.js';
import type { CrashOutcome } from '../../src/crash/outcome-of.js';
import { examineHang } from '../../src/triage/hang.js';
import { call } from '../generate/slices.js';

/** What any call gives. */
const RETURNED = 1.8e12;

function reproducerFor(milliseconds: (size: number) => number, callMs: number): Reproducer {
  const batch = async (programs: Program[]) => {
    const index = programs.findIndex((program) =>
      callsOf(program).some(({ args: [arg] }) =>
        arg?.kind === 'ref'
          ? milliseconds(RETURNED) > callMs
          : arg?.kind === 'number' && milliseconds(Number(arg.value)) > callMs,
      ),
    );
    const exit = { limit: 'time', phase: 'call', output: '', record: { mainThread: true } };
    return index < 0
      ? undefined
      : ({
          exit,
          diagnosis: { kind: 'hang', message: '' },
          run: { index, samples: [] },
        } as unknown as CrashOutcome);
  };
  const alone = (program: Program) => batch([program]);
  const withLimit = (limit: number) => reproducerFor(milliseconds, limit);
  return { context: {}, callMs, batch, attempt: alone, script: alone, withLimit } as unknown as Reproducer;
}

async function verdictOn(size: number, milliseconds: (size: number) => number) {
  const reproducer = reproducerFor(milliseconds, 2000);
  const program = { steps: [call(0, 'work', numberValue(size))] };
  return examineHang(
    { program, outcome: (await reproducer.attempt(program))! },
    reproducer,
    true,
    () => true,
  );
}

test.each<[string, number, (size: number) => number]>([
  ['linear', 2 ** 31 - 1, (size) => size / 1000],
  ['cubic', 65536, (size) => size ** 3 / 1e6],
  ['exponential', 255, (size) => 2 ** size / 10],
  ['unsigned', -1, (size) => (size >>> 0) / 1000],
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
  const reproducer = reproducerFor((size) => size / 1000, 2000);
  const program = { steps: [call(0, 'now'), call(1, 'work', { kind: 'ref', id: 0 })] };
  const verdict = await examineHang(
    { program, outcome: (await reproducer.attempt(program))! },
    reproducer,
    true,
    () => true,
  );
  expect(verdict).toMatchObject({ type: 'note', kind: 'slow' });
});
