import { appendFileSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { openCoverage } from '../../../src/target/coverage/coverage.js';
import { SLOT_BYTES, PLAN_BYTES } from '../../../src/target/coverage/shared-file.js';
import { readElf } from '../../../src/target/elf.js';
import { scratch } from '../../support/scratch.js';
import { compile } from './addons.js';
import { rig, texts } from './rig.js';

const header = (...bytes: number[]) => `return addon.readHeader(Buffer.from([${bytes}]))`;

describe.skipIf(process.arch !== 'x64')('block coverage', () => {
  let guided: string, large: string;
  beforeAll(async () => {
    const padding = join(
      scratch({ 'padding.s': '.text\n.fill 100000\n.section .note.GNU-stack' }),
      'padding.s',
    );
    [guided, large] = await Promise.all([compile('guided.c'), compile('guided.c', padding)]);
  });

  test('each byte of a header is a new block, once, for all children of a fork server', async () => {
    const { coverage, serve } = rig(guided);
    const slice = serve();
    const counts = [];
    for (const job of [
      header(0, 0, 0, 0),
      header(1, 1, 1, 1),
      header(0x8b, 0, 0, 0),
      header(0x8b, 81, 0, 0),
    ]) {
      const { value, fresh } = await slice(job);
      expect({ value, blocks: coverage.takeGain(0).blocks }).toEqual({ value: -1, blocks: fresh });
      counts.push(fresh!);
    }
    expect(counts.slice(1)).toEqual([0, 1, 1]);
    expect(coverage.total()).toBe(counts[0] + 2);
  });

  test('a block that two executors reach counts once, and a crash loses no hit', () => {
    const { coverage, run } = rig(guided);
    const { fresh } = run(header(0x8b, 81, 122, 0), 0);
    run(header(0x8b, 81, 122, 0), 1);
    expect([coverage.takeGain(1).blocks, coverage.takeGain(0).blocks]).toEqual([fresh, 0]);
    expect(run(header(0x8b, 81, 122, 0xe7))).toEqual({ signal: 'SIGFPE' });
    expect(coverage.takeGain(0).blocks).toBeGreaterThan(0);
  });

  test('a large binary is decoded as its functions are entered', () => {
    const { coverage, run } = rig(large);
    const gains = [0, 0, 0x8b].map((byte) => (run(header(byte, 0, 0, 0)), coverage.takeGain(0)));
    expect(gains[0].blocks).toBeLessThan(gains[1].blocks);
    expect(gains[2].blocks).toBe(1);
  });

  test('a run that only shows its functions has them armed once, and leaves its blocks to the next', () => {
    const { coverage, run } = rig(large);
    const armed = [0, 0].map((byte) => {
      run(header(byte, 0, 0, 0));
      coverage.noteFunctions(0);
      coverage.catchUp();
      return coverage.armedCount();
    });
    expect([armed[1], coverage.total()]).toEqual([armed[0], 0]);
    const gains = [0, 0].map((byte) => (run(header(byte, 0, 0, 0)), coverage.takeGain(0).blocks));
    expect([gains[0] > 0, gains[1]]).toEqual([true, 0]);
  });

  test('a binary may be published after it has loaded, and a stopped child reports nothing', async () => {
    const { coverage, serve } = rig(guided, { published: false });
    const slice = serve();
    expect((await slice(header(0))).fresh).toBe(0);
    coverage.add([guided]);
    expect(await slice(`coverage.stop(); ${header(0)}`)).toEqual({ value: -1, fresh: 0 });
    expect((await slice(header(0))).fresh).toBeGreaterThan(0);
  });

  test('a binary that was rebuilt since is left alone', async () => {
    const copy = join(scratch({ 'copy.node': readFileSync(guided) }), 'copy.node');
    const { run } = rig(copy);
    appendFileSync(copy, '\0');
    expect(run(header(0))).toEqual({ value: -1, fresh: 0 });
  });

  test('reached code gives its constants, and unreached code does not', () => {
    const { coverage, run } = rig(guided);
    const gainOf = (job: string) => (run(job), coverage.takeGain(0));
    const control = gainOf('addon.control(1)');
    expect(control.numbers).toContain(0xc0de5a17);
    expect(texts(control.strings)).toContain('\x17\x5a\xde\xc0');
    expect(texts(control.strings)).not.toContain('interleaving');
    expect(texts(gainOf('addon.setMode("")').strings)).toContain('interleaving');
    expect(readElf(guided)!.symbols().imports).not.toContain('memcmp');
    expect(texts(gainOf('addon.setFilter("")').strings)).toContain('anisotropies');
    expect(texts(gainOf(header(0, 0, 0, 0)).strings)).toContain('\x8bQz\xe7');
  });

  test.each([1, 2, 3])('blocks alone lead mutation through a four-byte header (seed %i)', async (seed) => {
    const { serve } = rig(guided);
    const search = (guidance: string) => `
      let state = ${seed};
      const random = { below: (n) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * n) };
      const help = { tokens: [], numbers: [], comparisons: [], others: [] };
      let best = new Uint8Array(8);
      for (let calls = 0; calls < 40000; calls++) {
        const [mutant, before] = [mutateBytes(best, random, help), coverage.fresh[0]];
        if (mutant.length >= 4) addon.readHeader(Buffer.from(mutant));
        if (${guidance}) best = mutant;
      }`;
    const slice = serve();
    expect(await slice(search('false'))).not.toHaveProperty('signal');
    expect(await slice(search('coverage.fresh[0] > before'))).toEqual({ signal: constants.signals.SIGFPE });
  });

  test('an executor full of rubbish gives no block, and works again afterwards', () => {
    const { coverage, run } = rig(guided);
    for (const fill of fc.sample(fc.uint8Array({ minLength: 13, maxLength: 64 }), { seed: 1, numRuns: 10 })) {
      writeSync(coverage.descriptor, Buffer.alloc(SLOT_BYTES, fill), 0, SLOT_BYTES, PLAN_BYTES);
      expect(coverage.takeGain(0).blocks).toBe(0);
    }
    const { fresh } = run(header(0));
    expect(fresh).toBeGreaterThan(0);
    expect(coverage.takeGain(0).blocks).toBe(fresh);
  });

  test('a damaged binary is refused with a reason or decoded, and never throws', () => {
    const folder = scratch({ 'text.node': 'no ELF' });
    const coverage = openCoverage(join(folder, 'coverage'));
    expect(coverage.add([join(folder, 'text.node')])).toMatchObject([
      { reason: expect.stringMatching(/ELF/) },
    ]);
    const original = readFileSync(guided);
    const changes = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), {
      minLength: 200,
      maxLength: 400,
    });
    const reasons = fc.sample(fc.noBias(changes), { seed: 1, numRuns: 60 }).flatMap((damage, index) => {
      const bytes = Buffer.from(original);
      for (const [at, value] of damage) bytes[at] = value;
      writeFileSync(join(folder, `${index}.node`), bytes);
      return coverage.add([join(folder, `${index}.node`)]);
    });
    coverage.close();
    expect(reasons.length).toBeGreaterThan(0);
    expect(reasons.length).toBeLessThan(60);
  });
});
