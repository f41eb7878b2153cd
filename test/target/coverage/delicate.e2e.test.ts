import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { readBinary, type Binary } from '../../../src/target/coverage/binary.js';
import { decodeFunction } from '../../../src/target/coverage/code/blocks.js';
import { compile } from './addons.js';
import { rig } from './rig.js';

const onX64 = describe.skipIf(process.arch !== 'x64');
const hasKeys = process.platform === 'linux' && /\bospke\b/.test(readFileSync('/proc/cpuinfo', 'utf8'));

let addon: string;
beforeAll(async () => {
  if (process.arch === 'x64') addon = await compile('delicate.cc', '-fno-builtin', '-fvisibility=hidden');
});

onX64('with everything armed, the addon computes the same', () => {
  function expectSame(call: string) {
    const plain = rig(addon, { published: false }).run(`return addon.${call}`);
    const { coverage, run } = rig(addon);
    const armed = run(`return addon.${call}`);
    expect(plain).toEqual({ value: expect.any(Number), fresh: 0 });
    expect(armed.value).toBe(plain.value);
    expect(armed.fresh).toBeGreaterThan(0);
    expect(coverage.takeGain(0).blocks).toBeGreaterThanOrEqual(armed.fresh!);
  }

  test.each([
    ['in a thread that blocked all signals during the load', 'askServer(27)'],
    ['in threads that reach a block at once', 'race(27)'],
    ['in a signal handler with a full mask', 'inHandler(0)'],
    ['with a SIGTRAP handler of its own', 'ownTraps(27)'],
    ["reading a function's first bytes", 'readEntry(0)'],
    ['in assembly that holds data', 'assembly(0)'],
    ['in instructions that overlap', 'assembly(1)'],
  ])('%s', (_, call) => expectSame(call));

  test.skipIf(!hasKeys)('with a checksum of its code', () => expectSame('checksum(27)'));

  test('its own int3 still ends it', () => {
    expect(rig(addon).run('addon.trap(1)')).toEqual({ signal: 'SIGTRAP' });
  });

  // Protection keys would hide a mistake here from the tests above.
  test('the three functions in assembly get no blocks, and the one that is read is known', () => {
    const binary = readBinary(addon) as Binary;
    const decoded = binary.functions.starts.map((start) =>
      decodeFunction(binary, binary.functions.around(start)!),
    );
    expect(decoded.filter(({ blocks }) => blocks.length === 0)).toHaveLength(3);
    const entries = decoded
      .flatMap(({ reads }) => reads)
      .filter((read) => binary.functions.starts.includes(read));
    expect(entries).toHaveLength(1);
  });
});

onX64('a switch', () => {
  test('gives its bounds, and a block for each case', () => {
    const { coverage, run } = rig(addon);
    run('addon.dispatch(0)');
    expect(coverage.takeGain(0).numbers).toEqual(expect.arrayContaining([700, 705]));
    const binary = readBinary(addon) as Binary;
    const fanOuts = binary.functions.starts.flatMap((start) =>
      decodeFunction(binary, binary.functions.around(start)!).blocks.map(({ next }) => next.length),
    );
    expect(fanOuts).toContain(6);
  });
});

onX64('comparisons', () => {
  const job = (on: boolean) => `
    coverage.recordComparisons(${on});
    const signs = [addon.compare('pq'), addon.compare('pq')];
    const take = () => coverage.takeComparisons().map((pair) => pair.map((side) => Buffer.from(side, 'hex').toString()));
    return { signs, pairs: take(), again: take() }`;

  test('are recorded once each, up to a guard page, and keep their results', () => {
    const { run } = rig(addon);
    const signs = ['+----+++', '+----+++'];
    const wanted = ['me', 'strncmp', 'strncasecmp', 'strcmp', 'strcasecmp', 'strstr', 'memmem', 'compare'];
    const { value } = run(job(true));
    expect(value).toMatchObject({ signs, again: [] });
    expect(value.pairs.slice(0, 7)).toEqual(wanted.slice(0, 7).map((operand) => ['pq', operand]));
    // Newer headers inline std::string::compare into a memcmp of the shorter length.
    expect(value.pairs.slice(7)).toEqual([['pq', expect.stringMatching(/^co(mpare)?$/)]]);
    expect(run(job(false)).value).toEqual({ signs, pairs: [], again: [] });
  });

  test('are bounded', () => {
    const { value } = rig(addon).run(`
      coverage.recordComparisons(true);
      for (let index = 0; index < 500; index++) addon.compare('z' + index + 'x'.repeat(200));
      return coverage.takeComparisons().map(([left]) => left.length / 2)`);
    expect(value).toEqual(Array.from(value, () => expect.toSatisfy((length) => length < 64)));
    expect(value.length).toBeGreaterThan(64);
    expect(value.length).toBeLessThanOrEqual(128);
  });
});
