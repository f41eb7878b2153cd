import { VIEWS } from '../../program/value.js';

export const PRELUDE_FILE = '/binding-fuzz/prelude.d.ts';

const TYPED_ARRAYS = VIEWS.filter((name) => name.endsWith('Array'));
const BY_NAME =
  `Date Error URL AbortSignal Blob SharedArrayBuffer ArrayBufferView Promise PromiseLike Map Set WeakMap WeakSet
  ReadonlyMap ReadonlySet Iterator IterableIterator AsyncIterable AsyncIterableIterator`.split(/\s+/);
/** The checker insists on these, without type parameters. */
const BASIC =
  'Object Function CallableFunction NewableFunction IArguments String Number Boolean BigInt RegExp';
export const LISTS = ['Array', 'ReadonlyArray', 'ArrayLike', 'Iterable'];

/**
 * Stands in for TypeScript's and Node's own declarations, which take seconds to read. Each type has a member of
 * its own, or the checker would take them all for one.
 */
export const PRELUDE = `
${[...VIEWS, ...BY_NAME].map((name) => `interface ${name}<A = any, B = any, C = any> { 'is ${name}': true }`).join('\n')}
${LISTS.map((name) => `interface ${name}<T> { [index: number]: T }`).join('\n')}
${BASIC.replace(/\w+/g, 'interface $& {}')}
type ArrayBufferLike = ArrayBuffer | SharedArrayBuffer;
type BufferSource = ArrayBufferView | ArrayBuffer;
type PropertyKey = string | number | symbol;
type Partial<T> = { [K in keyof T]?: T[K] };
type Required<T> = { [K in keyof T]-?: T[K] };
type Readonly<T> = T;
type NoInfer<T> = T;
type Record<K extends PropertyKey, V> = { [Key in K]: V };
type Pick<T, K extends keyof T> = { [Key in K]: T[Key] };
type Omit<T, K> = Pick<T, Exclude<keyof T, K>>;
type Exclude<T, U> = T extends U ? never : T;
type Extract<T, U> = T extends U ? T : never;
type NonNullable<T> = Exclude<T, null | undefined>;
type Parameters<F> = F extends (...args: infer P) => any ? P : never;
type ReturnType<F> = F extends (...args: any) => infer R ? R : any;
type InstanceType<C> = C extends abstract new (...args: any) => infer R ? R : any;
declare const Symbol: {
  readonly iterator: unique symbol;
  readonly asyncIterator: unique symbol;
  readonly dispose: unique symbol;
  readonly asyncDispose: unique symbol;
};
declare namespace NodeJS {
  type TypedArray = ${TYPED_ARRAYS.join(' | ')};
  type ArrayBufferView = globalThis.ArrayBufferView;
}
type BufferEncoding = 'utf8' | 'utf16le' | 'latin1' | 'ascii' | 'base64' | 'base64url' | 'hex';
${['', 'node:']
  .map(
    (scheme) => `
declare module '${scheme}buffer' { export type Buffer<A = any> = globalThis.Buffer; }
declare module '${scheme}url' { export type URL = globalThis.URL; }
declare module '${scheme}fs' { export type PathLike = string | Buffer | URL; }`,
  )
  .join('')}
`;
