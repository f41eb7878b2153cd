import { expect, test } from 'vitest';
import { readDeclarations } from '../../src/target/declarations.js';
import { missingExports } from '../../src/target/select.js';
import { packageWith } from './packages.js';

const HERE = 'export function here(): void;\n';
const CLASS = 'export class C { constructor(); a(): void; b(): void }';

async function missing(files, names: string) {
  const target = packageWith(files);
  return missingExports(await readDeclarations(target), target, names.split(' ')).map(({ name }) => name);
}

test.each([
  ['export function gone(): void;', '', ['gone']],
  ['export const gone: () => void;', '', ['gone']],
  ['export namespace n { function a(): void; function b(): void }', 'n n.a', ['n.b']],
  [CLASS, '', ['C']],
  [CLASS, 'C C#a', ['C#b']],
  ['export class C { static s(): void; a(): void }', 'C C#a', ['C.s']],
])('%s beside %j lacks %j', async (types, names, expected) => {
  expect(await missing({ 'index.d.ts': HERE + types }, `here ${names}`)).toEqual(expected);
});

test.each([
  ['a function that may be undefined', 'export const f: (() => void) | undefined;', ''],
  ['an unmarked helper', 'declare function f(): void;', ''],
  ['a class that names a result', 'export class C { a(): void }', ''],
  ['a private constructor', 'export class C { private constructor() }', ''],
  ['an abstract class', 'export abstract class C { constructor() }', ''],
  ['a type export', 'declare class C { constructor() } export type { C };', ''],
  ['all types of a file', 'export type * from "./more";', ''],
  ['an interface', 'export interface I { a(): void; b(): void }', 'I#a'],
  ['a default export', 'export default function f(): void;', ''],
  ['an absent namespace', 'export namespace gpu { function f(): void }', ''],
  ['an empty namespace', 'export namespace gpu { function f(): void }', 'gpu'],
  [
    'another platform',
    '/** Only on macOS. */\nexport function f(): void;\nexport function openWin32Pipe(): void;',
    '',
  ],
  ['methods of instances', CLASS, 'C'],
  [
    'members that need not be on the prototype',
    'export class C { a(): void; b?(): void; c: () => void; private d(); e: number; toString(): string }',
    'C C#a',
  ],
  [
    'a base from elsewhere',
    'import { E } from "events"; export class C extends E { a(): void; on(): this }',
    'C C#a',
  ],
  [
    'what a base has',
    'export class B { static s(): void; b(): void } export class C extends B { a(): void; b(): void }',
    'B B.s B#b C C#a',
  ],
  ['a damaged file', 'export function f(: void;', ''],
])('%s is no alarm', async (_, types, names) => {
  const files = { 'index.d.ts': HERE + types, 'more.d.ts': 'export function more(): void;' };
  expect(await missing(files, `here ${names}`)).toEqual([]);
});

test('nor is what the JavaScript adds to instances, or under a condition', async () => {
  const files = { 'index.d.ts': `${HERE}${CLASS} export function late(): void;` };
  const code = 'if (process.arch === "arm") exports.late = () => {};\nfunction C() { this.b = () => {}; }';
  expect(await missing(files, 'here C C#a')).toEqual(['late', 'C#b']);
  expect(await missing({ ...files, 'lib/code.js': code }, 'here C C#a')).toEqual([]);
});

test('nor are types that are borrowed, or that have nothing in common with the exports', async () => {
  const types = `${HERE}export function gone(): void;`;
  const borrowed = {
    'node_modules/@types/lib/package.json': {},
    'node_modules/@types/lib/index.d.ts': types,
  };
  expect(await readDeclarations(packageWith(borrowed))).toHaveLength(2);
  expect(await missing(borrowed, 'here')).toEqual([]);
  expect(await missing({ 'index.d.ts': types }, 'other')).toEqual([]);
});
