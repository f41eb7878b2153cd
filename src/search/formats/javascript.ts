import { lines, type Format } from './format.js';

export const JAVASCRIPT: Format = {
  extension: 'js',
  samples: [
    ...lines(String.raw`
function add(a, b) { return a + b * 2; } var c = add(1, 2);
let a = [1, , ...b], { c, d: [e = 1], ...f } = g; const h = { a, [c]: 1, get i() { return 2; }, set i(v) {}, j() {}, ...f };
if (a) b(); else { c: for (let i = 0; i < 9; i++) { while (d) continue c; do break; while (0); } } for (const k in o); for (const v of o) {}
switch (a) { case 1: b(); break; default: c(); } try { throw new Error('a'); } catch ({ message }) { debugger; } finally {}
class A extends B { static #a = 1; b; static { c(); } constructor(...d) { super(d); new.target; } get e() { return #a in this && super.e; } static async *f() {} }
async function* a(b = 1) { for await (const c of b) yield* await c; } const d = async (e, { f }) => e ?? f, g = (h) => ({ h });
import a, { b as c } from 'a'; import * as d from 'd'; export const e = import('e'); export { c as f }; export * from 'g'; export default function () { return import.meta.url; }
a = b ? (-c) ** 2 : 0 || !d && ~e | f ^ g & h << 1 >>> 2; a ||= typeof b === 'c'; a += void 0, delete a?.b?.[c]?.(d), a instanceof B, --a % 2;
'use strict'; /* note */ a = [0x1f, 0o17, 0b11, 1_000, 1.5e-3, 10n, "\u{1F600}\x41\n", 'é', /[a-z]+(?<b>\d)/giu, null, true]; // note
const a = <B c="d" {...e} f={1}><g.h /><>text {i}</></B>;
interface A<T extends object = {}> { b?: T[]; c(d: number): void } type E = keyof A | [1, 'f']; enum G { H = 1 } let i = j as unknown as E;
`),
    'const a = `b${c + `d${1}`}\\n`, e = f`g${a}`;',
  ],
};
