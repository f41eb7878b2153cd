import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { VIEW_WIDTHS, VIEWS } from '../../../../src/program/value.js';
import { survive } from './harness.js';

describe('guarded buffers', () => {
  test('have the type, length and content that were asked for, also when they are reused', () => {
    const value = fc.record({
      view: fc.constantFrom(...VIEWS),
      length: fc.oneof(fc.nat(20), fc.nat(300)),
      offset: fc.nat(2),
      fill: fc.uint8Array({ maxLength: 5 }).map((bytes) => Buffer.from(bytes).toString('hex')),
      side: fc.constantFrom('after', 'before'),
    });
    const values = fc.sample(value, { seed: 1, numRuns: 600 });
    const made = survive(
      'blameless',
      `const made = [];
      for (const value of ${JSON.stringify(values)})
        await program({ bytes: value.side }, (bytes) => {
          const view = bytes(value.length, value);
          const memory = Buffer.from(view.buffer ?? view, view.byteOffset, view.byteLength);
          made.push([view.constructor.name, memory.toString('hex')]);
          memory.fill(0x11);
        });
      return made`,
    );
    expect(made).toEqual(
      values.map(({ view, length, fill }) => [
        view,
        Buffer.alloc(length * VIEW_WIDTHS[view], fill || '00', 'hex').toString('hex'),
      ]),
    );
  });

  test('are distinct within a program, and reused by the next', () => {
    const body = `const make = () => program({ bytes: 'after' }, (bytes) => [bytes(13).buffer, bytes(13).buffer]);
      const [first, second] = [await make(), await make()];
      return [first[0] === first[1], first[0] === second[0]]`;
    expect(survive('blameless', body)).toEqual([false, true]);
  });

  test('let the addon write all of the ArrayBuffer behind a whole view', () => {
    const body = `return program({ bytes: 'after' }, (bytes) => new Uint8Array(bytes(13).buffer).fill(1).length)`;
    expect(survive('blameless', body)).toBe(16);
  });

  test('stay valid for an addon that holds one while later programs detach and collect theirs', () => {
    const body = `const { held, reader } = await program({ bytes: 'after' }, (bytes) => {
        const held = bytes(5, { fill: '07' });
        return { held, reader: new addon.Reader(held) };
      });
      await program({ bytes: 'after' }, (bytes) => watcher.detach(bytes(5).buffer), ['let']);
      for (let length = 17; length < 3000; length++) await program({ bytes: 'before' }, (bytes) => bytes(length));
      await collect();
      return [reader.peek(), held.length]`;
    expect(survive('kept_pointer', body)).toEqual([7, 5]);
  });

  test('are replaced once detached, and others are left to the caller', () => {
    const body = `const detached = await program({ bytes: 'after' }, (bytes) => watcher.detach(bytes(5).buffer));
      const next = await program({ bytes: 'after' }, (bytes) => bytes(5).length);
      return [detached, next, watcher.detach(new ArrayBuffer(5))]`;
    expect(survive('blameless', body)).toEqual([true, 5, false]);
  });

  test('give way to plain ones when the slots run out', () => {
    const body = `return program({ bytes: 'after' }, (bytes) =>
      Array.from({ length: 5000 }, () => bytes(13)).map((view) => view.buffer.byteLength), ['let'])`;
    expect(new Set(survive('blameless', body))).toEqual(new Set([16, 13]));
  });
});

describe('the guarded heap', () => {
  test.each(['after', 'before'])('lets blocks cross modules and threads, guarded %s', (side) => {
    const body = `for (let round = 0; round < 300; round++) await program({ heap: '${side}' }, addon.crossModules);
      return watcher.guardedBlocks()`;
    expect(survive('blameless', body)).toBeGreaterThanOrEqual(4 * 300);
  });

  test('falls back to the real allocator, and frees its blocks in programs that it does not watch', () => {
    const body = `for (let round = 0; round < 40; round++) await program({ heap: 'after' }, addon.manyBlocks);
      await program({}, addon.manyBlocks);
      const full = watcher.guardedBlocks();
      await program({ heap: 'after' }, addon.manyBlocks);
      return [full, watcher.guardedBlocks() - full]`;
    const [full, afterwards] = survive('blameless', body);
    expect(full).toBeGreaterThan(8000);
    expect(full).toBeLessThan(9000);
    expect(afterwards).toBe(1000);
  });
});

describe('the checks', () => {
  const ARGUMENTS = '() => [name === "checksum" ? Buffer.alloc(9) : () => {}]';

  test.each(['leak', 'uninitialised'])('find no %s in code that only resembles it', (check) => {
    const body = `const names = Object.keys(addon);
      for (const name of names) await ${check}(name, ${ARGUMENTS});
      return names`;
    expect(survive('blameless', body)).toEqual(expect.arrayContaining(['remember', 'randomBytes']));
  });

  test("do not take JavaScript's allocUnsafe for the addon's", () => {
    const body = `const wrapper = () => (addon.checksum(Buffer.alloc(200)), addon.remember(), Buffer.allocUnsafeSlow(200));
      await uninitialised('wrapper', undefined, wrapper);
      let made;
      await uninitialised('callback', undefined, () => (addon.withSession(() => (made = Buffer.allocUnsafeSlow(200))), made));
      return made.length`;
    expect(survive('blameless', body)).toBe(200);
  });
});
