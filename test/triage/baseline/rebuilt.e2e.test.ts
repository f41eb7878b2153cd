// What a baseline makes of a later version of its addon.
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { build, states } from '../../causes/causes.js';
import { compile } from '../../target/coverage/addons.js';
import { cli, fuzz, fuzzThoroughly } from '../../support/cli.js';
import { scratch } from '../../support/scratch.js';

const ACCEPT = ['accept', 'binding-fuzz-report'];

/** Nights with a baseline are about that, and leave out what is slow. */
const techniquesAfter = (cwd: string) =>
  existsSync(join(cwd, 'binding-fuzz.baseline.json')) ? ['--without=workers', '--without=size'] : [];

/** Builds an addon whose one export runs these lines. `inC` is the function's name in the source. */
async function writeAddon(cwd: string, name: string, lines: string[], flags = ['-g'], inC = name) {
  const source = [
    '#include "support.h"',
    `FUNCTION(${inC}) {`,
    ...lines,
    '}',
    `EXPORTS(METHOD("${name}", ${inC}))`,
    '',
  ];
  writeFileSync(join(cwd, `${name}.c`), source.join('\n'));
  copyFileSync(await compile(join(cwd, `${name}.c`), '-DFIXED=0', ...flags), join(cwd, `${name}.node`));
}

test("a caller's mistake that strikes in a sound helper does not excuse another caller's", async () => {
  const cwd = scratch();
  const night = async (fixed: number, ...flags: string[]) => {
    copyFileSync(await build('handed', fixed, ...flags), join(cwd, 'handed.node'));
    const { report } = await fuzzThoroughly('./handed.node', 1500, techniquesAfter(cwd), {
      cwd,
    });
    return [...new Set(states(report))];
  };
  expect(await night(1)).toEqual([]);
  expect(await night(0)).toEqual(['new limitOld', 'new nameOld', 'new pairOld']);
  await cli(ACCEPT, { cwd });
  expect(await night(0, '-DLATER=1')).toEqual([
    ...['accepted limitOld', 'accepted nameOld', 'accepted pairOld'],
    ...['new limitNew', 'new nameNew', 'new pairNew'],
  ]);
});

test('an item follows its statement, and is fixed only if its call gets as far as it did', async () => {
  const cwd = scratch();
  async function night(name: string, lines: string[], ...flags: string[]) {
    const head = ['ARGUMENTS(2);', 'uint32_t by;', 'if (!get_uint(env, argv[0], &by)) return NULL;'];
    await writeAddon(cwd, 'share', [...head, ...lines], ['-g', ...flags], name);
    const { baseline } = (await fuzz('./share.node', 1, ['--config', 'zero.json'], { cwd })).report;
    return baseline?.entries[0]?.state ?? baseline?.notSeen?.[0].why;
  }
  writeFileSync(join(cwd, 'zero.json'), JSON.stringify({ entries: { share: { samples: [[0]] } } }));
  const faulty = 'return number(env, 800 / by);';
  await night('share', [faulty], '-O0');
  await cli(ACCEPT, { cwd });
  expect(await night('renamed', ['', 'return number(env,', '    800 / by);'])).toBe('still-there');
  expect(await night('share', ['const uint32_t rest = 7 % by;', 'if (rest) return NULL;', faulty])).toMatch(
    /another fault/,
  );
  expect(
    await night('share', ['uint32_t of;', 'if (!get_uint(env, argv[1], &of)) return NULL;', faulty]),
  ).toMatch(/argument 1/);
  expect(await night('share', ['if (!expect(env, by, "zero")) return NULL;', faulty])).toBe('mended');
});

test('an accepted misuse does not excuse a null pointer in another statement', async () => {
  const cwd = scratch();
  async function night(...lines: string[]) {
    const head = ['ARGUMENTS(1);', 'volatile char* data = NULL;', 'size_t size = 0;'];
    const take = 'napi_get_buffer_info(env, argv[0], (void**)&data, &size);';
    await writeAddon(cwd, 'first', [...head, take, ...lines, 'return number(env, data[0]);']);
    return (await fuzz('./first.node', 1, ['--config', 'null.json'], { cwd })).report;
  }
  writeFileSync(join(cwd, 'null.json'), JSON.stringify({ entries: { first: { samples: [[null]] } } }));
  await night();
  await cli(ACCEPT, { cwd });
  const { accepted } = JSON.parse(readFileSync(join(cwd, 'binding-fuzz.baseline.json'), 'utf8'));
  expect(accepted).toMatchObject([{ replay: { program: { misuse: 'unchecked status' } } }]);
  expect(states(await night('if (size > 100) return NULL;'))).toEqual(['accepted first']);
  const later = await night('static volatile char* volatile table;', 'if (table[16]) return NULL;');
  expect([...new Set(states(later))]).toEqual(['new first']);
});

test('an accepted wild pointer does not excuse a fault ahead of the status that it ignores', async () => {
  const cwd = scratch();
  async function night(...lines: string[]) {
    const head = ['ARGUMENTS(1);', 'volatile char* data = (char*)0x10000000000;', 'size_t size = 0;'];
    const take = 'napi_get_buffer_info(env, argv[0], (void**)&data, &size);';
    await writeAddon(cwd, 'first', [...head, ...lines, take, 'return number(env, data[0]);']);
    return (await fuzz('./first.node', 1, ['--config', 'null.json'], { cwd })).report;
  }
  writeFileSync(join(cwd, 'null.json'), JSON.stringify({ entries: { first: { samples: [[null]] } } }));
  await night();
  await cli(ACCEPT, { cwd });
  const { accepted } = JSON.parse(readFileSync(join(cwd, 'binding-fuzz.baseline.json'), 'utf8'));
  expect(accepted).toMatchObject([
    { symptom: { nearNull: false }, replay: { program: { misuse: 'unchecked status' } } },
  ]);
  expect(states(await night('data = NULL;'))).toEqual(['accepted first']);
  const later = await night('static volatile char* volatile table;', 'if (table[16]) return NULL;');
  expect([...new Set(states(later))]).toEqual(['new first']);
  const freed = await night('void* volatile block = malloc(8);', 'free(block);', 'free(block);');
  expect([...new Set(states(freed))]).toEqual(['new first']);
});

test.each(['0', '0x10000000000'])(
  'an accepted read at %s does not excuse an overrun or an unset pointer on the way to it',
  async (address) => {
    const cwd = scratch();
    async function night(...lines: string[]) {
      const head = ['ARGUMENTS(1);', 'uint32_t at;', 'if (!get_uint(env, argv[0], &at)) return NULL;'];
      const end = [
        `static volatile char* volatile table = (char*)${address};`,
        'return at == 0 ? number(env, table[0]) : NULL;',
      ];
      await writeAddon(cwd, 'look', [...head, ...lines, ...end]);
      const { findings } = (await fuzz('./look.node', 300, [], { cwd })).report;
      return findings.map(({ state, kind }) => `${state} ${kind}`).sort();
    }
    expect(await night()).toEqual(['new segfault']);
    await cli(ACCEPT, { cwd });
    const block = 'volatile char* volatile block = malloc(16);';
    expect(await night(block, 'block[15] = 1;', 'free((char*)block);')).toEqual(['accepted segfault']);
    expect(await night(block, 'block[16] = 1;', 'free((char*)block);')).toEqual([
      'accepted segfault',
      'new heap-overrun',
    ]);
    const unset = [
      'volatile char* volatile* volatile box = malloc(4096);',
      'if ((uintptr_t)box[256] >> 47 && *box[256]) return NULL;',
      'free((void*)box);',
    ];
    expect(await night(...unset)).toEqual(['accepted segfault', 'new segfault']);
  },
);

test('an accepted race does not excuse a fault at its line that needs none', async () => {
  const cwd = scratch();
  const night = async (fixed: number, ...flags: string[]) => {
    copyFileSync(await build('overlap', fixed, ...flags), join(cwd, 'overlap.node'));
    const { report } = await fuzzThoroughly('./overlap.node', 1500, techniquesAfter(cwd), {
      cwd,
    });
    return [...new Set(states(report))];
  };
  expect(await night(1)).toEqual([]);
  expect(await night(0)).toEqual(['new flush']);
  await cli(ACCEPT, { cwd });
  const { accepted } = JSON.parse(readFileSync(join(cwd, 'binding-fuzz.baseline.json'), 'utf8'));
  // Two runs without it would not show that a race is fixed.
  expect(accepted.filter(({ runs = 1 }) => runs < 10)).toEqual([]);
  expect(await night(0, '-O1')).toEqual(['accepted flush']);
  expect(await night(0, '-DLATER=1')).toContain('new flush');
});

test.each(['-g', '-s'])('a new mistake at the offset of a fixed one is new, built with %s', async (flag) => {
  const cwd = scratch();
  async function night(bad: number) {
    const head = ['ARGUMENTS(1);', 'uint32_t at;', 'if (!get_uint(env, argv[0], &at)) return NULL;'];
    const store = `if (at == ${bad}) *(volatile int*)0 = ${bad};`;
    await writeAddon(cwd, 'store', [...head, store, 'return NULL;'], [flag, '-O0']);
    return fuzzThoroughly('./store.node', 1000, [], { cwd });
  }
  const [{ id }] = (await night(1)).report.findings;
  await cli(ACCEPT, { cwd });
  const { status, report } = await night(2);
  expect(report.findings).toMatchObject([{ id, state: 'new' }]);
  expect(status).toBe(1);
});
