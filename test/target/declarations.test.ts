import { describe, expect, test } from 'vitest';
import type { Shape, Slot } from '../../src/program/shape.js';
import { UsageError } from '../../src/support/usage-error.js';
import { readDeclarations } from '../../src/target/declarations.js';
import { ENCODINGS } from '../support/temp-tree.js';
import { declarationsOf, packageWith } from './packages.js';

function showShape(shape: Shape): string {
  if (shape.type === 'literal') return JSON.stringify((shape.value as any).value);
  if (shape.type === 'object') return `{${shape.fields.map(show).join(', ')}}`;
  if (shape.type === 'array') return `[${show(shape.element)}]`;
  if (shape.type === 'handle') return `<${shape.name ?? ''}>`;
  return (shape.type === 'bytes' && shape.view) || shape.type;
}

function show({ name, optional, shapes }: Slot): string {
  const type = shapes.map(showShape).sort().join('|') || 'any';
  return name ? `${name}${optional ? '?' : ''}: ${type}` : type;
}

describe('names', () => {
  test.each([
    ['export function f(): void; export const g: () => void; export const n: number;', 'f g'],
    ['export namespace a.b { function f(): void }', 'a.b.f'],
    ['export class C { static s(): void; m(): void; get a(): number; p: () => void }', 'C C#a C#m C#p C.s'],
    ['declare class B { m(): void } declare class C extends B {} export { C as D }', 'B#m C#m D D#m'],
    ['interface I { m(): void } export const o: I & { inner: { f(): void } };', 'I#m o.inner.f o.m'],
    ['interface I { m(): void } export const C: { prototype: I; new (): I; s(): I };', 'C C#m C.s I#m'],
    ['declare function f(): void; declare namespace f { function g(): void } export = f;', '(module) g'],
    ['declare class P { static s(): void; m(): void } export = P;', '(module) P#m s'],
    ['declare const api: { f(): void }; export = api;', 'f'],
    ['export default class P { static s(): void; m(): void }', 'P#m default default.s'],
    ['declare module "x" { function no(): void } declare module "lib" { function f(): void }', 'f'],
    ['declare module "*.node" { function f(): void }', 'f'],
    ['declare function f(): void; declare namespace n { function g(): void }', 'f n.g'],
    ['export function open(): { close(): void };', 'open open()#close'],
    [
      'export interface I { [Symbol.iterator](): any } export interface O { done?: () => void }',
      'I#[Symbol.iterator]',
    ],
    ['export const loop: { f(): void; self: typeof loop; text: string; bytes: Buffer };', 'loop.f'],
    ['export * from "./more"; export * as ns from "./more.js"; export * from "gone";', 'more ns.more'],
  ])('%s', async (types, names) => {
    const declared = await declarationsOf(types, { 'more.d.ts': 'export function more(): void;' });
    expect(
      declared
        .map(({ name }) => name)
        .sort()
        .join(' '),
    ).toBe(names);
  });

  test('of each entry point', async () => {
    const target = packageWith({
      'package.json': { exports: { '.': './index.js', './fast': './lib/fast.js' } },
      'lib/fast.js': '',
      'lib/fast.d.ts': '\nexport function f(): void;',
    });
    expect(await readDeclarations(target)).toMatchObject([
      { subpath: './fast', surface: 'public', name: 'f', place: 'lib/fast.d.ts:2', at: { line: 2 } },
    ]);
  });
});

test.each([
  ['(a: number, b?: string, c?: boolean | null)', 'a: number, b?: string, c?: boolean|null'],
  ['(this: Db, a: bigint, b: true)', 'a: bigint, b: true'],
  ['(a: Buffer | Uint8Array<ArrayBuffer>, b: NodeJS.ArrayBufferView)', 'a: Buffer|Uint8Array, b: bytes'],
  ['(a: import("node:buffer").Buffer, b: Date, c: Function)', 'a: Buffer, b: date, c: function'],
  ['(a: "x" | "y", b: Mode, c: -1 | 2)', 'a: "x"|"y", b: 0|4, c: -1|2'],
  ['(a: readonly string[], b: [number, string])', 'a: [string], b: [number|string]'],
  ['(a: Options)', 'a: {size: number, next?: {}}'],
  ['(a: Partial<Omit<Options, "next">>, b: Record<"k", Db>)', 'a: {size?: number}, b: {k: <Db>}'],
  ['(a: Box<string> & { more: null })', 'a: {item: string, more: null}'],
  ['<T extends string, U>(a: T, b: U, c: U | null)', 'a: string, b: any, c: any'],
  ['(a: Cursor, b: number & { brand: 1 }, c: () => void)', 'a: <Cursor>, b: number, c: function'],
  ['(a: Unknown | number, b: AbortSignal | null, c: URL | string)', 'a: any, b: any, c: string'],
  ['(a: Endless<number>)', 'a: {in: {in: {in: {in: {}}}}}'],
  ['(a: string, ...b: number[])', 'a: string, b?: number…'],
  ['(...a: [number, string?])', 'a0: number, a1?: string'],
])('the parameters of f%s', async (parameters, expected) => {
  const declared = await declarationsOf(`
    export function f${parameters}: void;
    export class Db {}
    export const enum Mode { Read, Write = 1 << 2 }
    interface Cursor { next(): void }
    interface Options { size: number; next?: Options }
    interface Box<T> { item: T }
    interface Endless<T> { in: Endless<T[]> }`);
  const [{ params, rest }] = declared.find(({ name }) => name === 'f').overloads;
  expect(params.map(show).join(', ') + (rest ? '…' : '')).toBe(expected);
});

describe('@deprecated', () => {
  const TYPES = `export function some(name: string): void;
/** @deprecated Use a name,
 * not a numbér. */
export function some(id: number): void;
/** @deprecated */
export function all(): void;
/** @deprecated Old. */
export class Old { static s(): void; m(): void }
export class Heir extends Old {}
export class Made {
  /** @deprecated */
  constructor();
  static create(): Made;
  /** @deprecated */
  get size(): number;
}
/** @deprecated */
export namespace legacy { namespace inner { function f(): void } }
/** @deprecated */
export const object: { f(): void };
/** Not deprecated. */
export function live(): void;
export {
  /** @deprecated */
  live as alias,
};
/** @deprecated */
export { live as renamed };
`;

  test.each(Object.entries(ENCODINGS))('in %s', async (_, encode) => {
    const declared = await declarationsOf(encode(TYPES));
    const marked = declared.filter(({ deprecated }) => deprecated).map(({ name }) => name);
    expect(marked.sort().join(' ')).toBe(
      'Made Made#size Old Old#m Old.s alias all legacy.inner.f object.f renamed',
    );
    expect(
      declared.find(({ name }) => name === 'some').overloads.map(({ deprecated }) => deprecated),
    ).toEqual([undefined, { message: 'Use a name, not a numbér.', place: 'index.d.ts:2' }]);
  });
});

test.each([
  ['api.d.ts', '\nexport function f(: void;', /api\.d\.ts:2: .*expected/],
  ['api.d.ts', '', /declares nothing/],
  ['api.txt', 'export function f(): void;', /Name a \.d\.ts file/],
])('--types %s with %j is refused', async (name, text, message) => {
  const error = await readDeclarations(packageWith({ [name]: text }, [name])).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});

test('--types may end in capitals', async () => {
  const target = packageWith({ 'API.D.TS': 'export namespace n { function f(): void }' }, ['API.D.TS']);
  expect(await readDeclarations(target)).toMatchObject([{ name: 'n.f', place: 'API.D.TS:1' }]);
});
