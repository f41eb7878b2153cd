import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { RawFrame } from '../../../src/protocol/exit-info.js';
import { shortenName } from '../../../src/report/symbolize/names.js';
import { findProgram, findTools, type Tools } from '../../../src/report/symbolize/tools.js';
import { createSymbolizer } from '../../../src/report/symbolize/symbolizer.js';

const SOURCE = `namespace shapes {
__attribute__((always_inline)) inline int First(volatile int* row) { return *row; }
__attribute__((visibility("default"))) int Exported(int value) { return value + 1; }
__attribute__((noinline, used)) int Hidden(int* row) { return First(row); }
}`;

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'symbolize é '));
const [debug, symbols, stripped] = ['debug', 'symbols', 'stripped'].map((name) =>
  path.join(folder, `${name}.node`),
);
const tools = findTools();
let hidden: number, exported: number;

function addressOf(name: string, ...args: string[]): number {
  const listing = execFileSync('nm', args, { encoding: 'utf8', maxBuffer: 2 ** 26 });
  return parseInt(
    listing.split('\n').find((line) => line.includes(name))!,
    16,
  );
}

async function symbolize(raw: RawFrame[], using: Tools = tools, timeoutMs?: number) {
  const symbolizer = createSymbolizer(using, timeoutMs);
  return symbolizer.frames(raw).finally(() => symbolizer.close());
}

beforeAll(() => {
  fs.writeFileSync(path.join(folder, 'shapes.cc'), SOURCE);
  const flags = ['-shared', '-fPIC', '-g', '-O1', '-fvisibility=hidden', '-fcf-protection=none'];
  execFileSync('c++', [...flags, 'shapes.cc', '-o', debug], { cwd: folder });
  execFileSync('strip', ['--strip-debug', debug, '-o', symbols]);
  execFileSync('strip', [debug, '-o', stripped]);
  [hidden, exported] = [addressOf('Hidden', debug), addressOf('Exported', debug)];
});
afterAll(() => fs.rmSync(folder, { recursive: true }));

describe.each(['llvm-symbolizer', 'addr2line'])('with %s', (name) => {
  const symbolizer = findProgram([name]);

  test.skipIf(!symbolizer)('gives lines, and inlined calls as frames', async () => {
    const raw = [hidden, 1, exported].map((offset) => ({ module: debug, offset }));
    const file = path.join(fs.realpathSync(folder), 'shapes.cc');
    expect(await symbolize(raw, { ...tools, symbolizer })).toEqual([
      { module: 'debug.node', offset: hidden, function: 'shapes::First', file, line: 2 },
      { module: 'debug.node', offset: hidden, function: 'shapes::Hidden', file, line: 4 },
      { module: 'debug.node', offset: 1, function: null, file: null, line: null },
      { module: 'debug.node', offset: exported, function: 'shapes::Exported', file, line: 3 },
    ]);
  });
});

test.skipIf(!findProgram(['llvm-symbolizer']))('finds a separate debug file by the build id', async () => {
  const id = /Build ID: (\w+)/.exec(execFileSync('readelf', ['--notes', stripped], { encoding: 'utf8' }))![1];
  const store = path.join(folder, 'store');
  fs.cpSync(debug, path.join(store, '.build-id', id.slice(0, 2), `${id.slice(2)}.debug`));
  // The tool itself looks in /usr/lib/debug, which a test must leave alone.
  const symbolizer = path.join(store, 'llvm-symbolizer');
  const command = `exec ${findProgram(['llvm-symbolizer'])} --debug-file-directory='${store}' "$@"`;
  fs.writeFileSync(symbolizer, `#!/bin/sh\n${command}\n`, { mode: 0o755 });
  expect(await symbolize([{ module: stripped, offset: exported }], { ...tools, symbolizer })).toMatchObject([
    { function: 'shapes::Exported', line: 3 },
  ]);
});

test('names a function from the symbol table alone', async () => {
  expect(await symbolize([{ module: symbols, offset: hidden + 1 }])).toMatchObject([
    { function: 'shapes::Hidden', file: null, line: null },
  ]);
});

test('never gives a stripped function the name of the export before it', async () => {
  expect(hidden).toBeGreaterThan(exported);
  const frames = await symbolize([hidden, exported].map((offset) => ({ module: stripped, offset })));
  expect(frames.map((frame) => frame.function)).toEqual([null, 'shapes::Exported']);
});

test("keeps what lies above Node's call into the addon", async () => {
  const libnode = /\/.*libnode\.so.*/.exec(fs.readFileSync('/proc/self/maps', 'utf8'))?.[0];
  const node = libnode ?? process.execPath;
  const inNode = { module: node, offset: addressOf(' napi_fatal_error', '-D', node) + 4 };
  const inAddon = { module: symbols, offset: hidden };
  const inProbe = { module: '/x/binding_fuzz.node', offset: 1 };
  const frames = await symbolize([
    inNode,
    inProbe,
    inAddon,
    inProbe,
    inNode,
    { module: '', offset: 1 },
    inAddon,
  ]);
  expect(frames.map((frame) => frame.function)).toEqual(['napi_fatal_error', 'shapes::Hidden']);
});

test('gives module and offset for a file that is gone', async () => {
  expect(await symbolize([{ module: path.join(folder, 'gone.node'), offset: 7 }])).toEqual([
    { module: 'gone.node', offset: 7, function: null, file: null, line: null },
  ]);
});

test.each([
  ['is missing', undefined],
  ['fails', '#!/bin/sh\nexit 1'],
  ['stalls', '#!/bin/sh\nwhile read line; do :; done'],
])('falls back on symbols when the tool %s', async (name, script) => {
  const symbolizer = path.join(folder, name);
  if (script) fs.writeFileSync(symbolizer, script, { mode: 0o755 });
  const frames = await symbolize([{ module: debug, offset: hidden }], { symbolizer }, 200);
  expect(frames).toMatchObject([{ function: expect.stringContaining('Hidden'), line: null }]);
});

test('finds the newest versioned tool', () => {
  for (const name of ['llvm-symbolizer-9', 'llvm-symbolizer-18', 'addr2line']) {
    fs.writeFileSync(path.join(folder, name), '', { mode: 0o755 });
  }
  expect(findTools(folder)).toEqual({ symbolizer: path.join(folder, 'llvm-symbolizer-18') });
});

test.each([
  ['Decoder::Row(Napi::CallbackInfo const&) const', 'Decoder::Row'],
  ['(anonymous namespace)::Parse[abi:cxx11](char const*) [clone .cold]', 'Parse'],
  ['unsigned int Read<int>(void (*)(int))', 'Read<int>'],
  [
    'std::vector<Napi::Value, std::allocator<Napi::Value> >::operator[](unsigned long)',
    'std::vector<…>::operator[]',
  ],
  ['Wrap(int)::{lambda(int)#1}::operator()(int) const', 'Wrap::{lambda#1}::operator()'],
  ['Key::operator<(Key const&) const', 'Key::operator<'],
  ['Napi::Number::operator int() const', 'Napi::Number::operator int'],
  ['operator new(unsigned long)', 'operator new'],
  ['core::panicking::panic_fmt::h0123456789abcdef', 'core::panicking::panic_fmt'],
  ['std[e28293b1aa0f68bd]::process::abort', 'std::process::abort'],
  [
    '_$LT$a..Row$u20$as$u20$core..ops..Drop$GT$::drop::h0123456789abcdef',
    '<a::Row as core::ops::Drop>::drop',
  ],
])('shortens %s', (name, short) => expect(shortenName(name)).toBe(short));
