// Finds, in what a call gave, the things that later calls can use.
import { types } from 'node:util';
import type { ClassPlace } from '../protocol/jobs.js';
import type { Product } from '../protocol/messages.js';
import { describeValue } from '../program/describe.js';
import type { Entry } from '../program/entry.js';
import type { Call } from '../program/program.js';
import type { Value } from '../program/value.js';
import { follow } from './build.js';
import { isBuiltin, isObject, scanBuiltins } from './builtins.js';
import { describeFunction, ownValue, type Callable } from './functions.js';
import { chainOf, membersOf } from './members.js';

const MOST_PRODUCTS = 6;
const MOST_TEXT_IDS = 2;
/** What an id, a key or a token looks like. */
const TEXT_ID = /^[!-~]{1,128}$/;
const MOST_HARVEST_BYTES = 4096;

export interface Yield {
  products: Product[];
  members: Entry[];
  harvest: Value[];
}

export function harvestOf(value: unknown): Value[] {
  try {
    // A DataView that is detached or out of bounds throws.
    const size = typeof value === 'string' ? value.length : ArrayBuffer.isView(value) ? value.byteLength : 0;
    return size > 0 && size <= MOST_HARVEST_BYTES ? [describeValue(value)] : [];
  } catch {
    return [];
  }
}

export class ProductFinder {
  private classNames: Map<unknown, string> | undefined;
  /** The types whose members this process has listed, and those of them that the supervisor has heard of. */
  private described = new Set<string>();
  private readonly told = new Set<string>();

  constructor(
    private readonly modules: unknown[],
    private readonly classes: ClassPlace[],
    private readonly handleKind: ((value: unknown) => string | undefined) | undefined,
  ) {}

  /** Before each job. Only what a seed gave has become entries. */
  restart(): void {
    this.described = new Set(this.told);
  }

  /** `given` holds the call's own arguments and receiver, which are no products. Runs none of the target's code. */
  find(entry: string, result: unknown, given: unknown[], isSeed = false): Yield {
    const found: Yield = { products: [], members: [], harvest: [] };
    const textIds: Product[] = [];
    const visit = (value: unknown, path: string[]) => {
      if (found.products.length >= MOST_PRODUCTS || given.includes(value) || types.isProxy(value)) return;
      if (this.modules.includes(value)) return;
      const origin = `from ${entry}()${path.map((key) => `.${key}`).join('')}`;
      if (found.harvest.length < 4) found.harvest.push(...harvestOf(value));
      if (typeof value === 'bigint' || (typeof value === 'number' && Number.isInteger(value) && value > 0)) {
        const kind = this.handleKind?.(value);
        found.products.push(
          kind
            ? { path, type: `${typeof value} ${kind}`, bases: [] }
            : { path, type: `${typeof value} ${origin}`, bases: [], doubtful: true },
        );
      }
      const isText = typeof value === 'string' || types.isUint8Array(value);
      const code = isText && this.handleKind?.(value);
      if (code)
        found.products.push({
          path,
          type: `${typeof value === 'string' ? 'string' : 'bytes'} ${code}`,
          bases: [],
        });
      else if (typeof value === 'string' && TEXT_ID.test(value))
        textIds.push({ path, type: `string ${origin}`, bases: [], doubtful: true });
      if (!isObject(value) || types.isNativeError(value) || types.isAnyArrayBuffer(value)) return;
      if (types.isExternal(value))
        return void found.products.push({ path, type: `external ${origin}`, bases: [] });
      if (this.visitObject(value, path, origin, found) || path.length >= 2 || ArrayBuffer.isView(value))
        return;
      const keys = Array.isArray(value) ? Object.keys(value).slice(0, 3) : dataKeysOf(value);
      for (const key of keys) visit(ownValue(value, key), [...path, key]);
    };
    if (isObject(result)) scanBuiltins();
    visit(result, []);
    // Last, so that they crowd out nothing surer.
    found.products.push(...textIds.slice(0, MOST_TEXT_IDS));
    if (isSeed) for (const { owner } of found.members) this.told.add(owner!);
    return found;
  }

  /** What the call has put into an array or object that it was given. */
  findWritten({ entry, args }: Call, given: unknown[]): Product[] {
    return args.flatMap((arg, argument) => {
      const holder = given[argument];
      if ((arg.kind !== 'array' && arg.kind !== 'object') || !isObject(holder)) return [];
      const before = (key: string) =>
        arg.kind === 'array' ? arg.items[Number(key)] : arg.fields.find((field) => field.key === key)?.value;
      const isWritten = (key: string) =>
        ['undefined', 'null', 'number', undefined].includes(before(key)?.kind);
      return Object.keys(holder)
        .slice(0, 4)
        .filter(isWritten)
        .flatMap((key) =>
          this.find(entry, ownValue(holder, key), given)
            .products.filter(({ doubtful }) => !doubtful)
            .map((product) => ({ ...product, argument, path: [key, ...product.path] })),
        );
    });
  }

  /** False for plain data, whose parts may be products. */
  private visitObject(value: object, path: string[], origin: string, found: Yield): boolean {
    if (isBuiltin(value)) return true;
    if (typeof value === 'function') {
      const type = `function ${origin}`;
      found.products.push({ path, type, bases: [] });
      const name = origin.slice('from '.length);
      found.members.push({
        name,
        kind: 'method',
        module: 0,
        owner: type,
        ...describeFunction(value as Callable),
      });
      return true;
    }
    const chain = chainOf(Reflect.getPrototypeOf(value));
    if (chain.length === 0 && (Array.isArray(value) || ArrayBuffer.isView(value))) return false;
    const exported = chain.flatMap((link) => this.exportedNames().get(link) ?? []);
    const own = chain.findIndex((link) => this.exportedNames().has(link));
    const unlisted = [value, ...(own < 0 ? chain : chain.slice(0, own))];
    const type =
      (own === 0 ? exported[0] : chain.map(constructorName).find(Boolean)) ?? origin.slice('from '.length);
    // Node keeps the functions of its own objects under symbols.
    const isNodes =
      chain.length === 0 && Reflect.getPrototypeOf(Reflect.getPrototypeOf(value) ?? Object.prototype);
    const members = (this.described.has(type) ? [] : membersOf(unlisted, type, { module: 0 }))
      .map(({ entry }) => entry)
      .filter(({ key }) => !isNodes || typeof key === 'string');
    // An empty object may wrap a native one.
    const isData =
      chain.length === 0 &&
      members.length === 0 &&
      !this.described.has(type) &&
      Object.keys(value).length > 0;
    if (isData) return false;
    this.described.add(type);
    found.products.push({ path, type, bases: exported.filter((name) => name !== type) });
    found.members.push(...members);
    return chain.length > 0;
  }

  private exportedNames(): Map<unknown, string> {
    this.classNames ??= new Map(
      this.classes.map(({ name, module, path }) => [
        follow(this.modules[module], [...path, 'prototype']),
        name,
      ]),
    );
    return this.classNames;
  }
}

function constructorName(prototype: object): string | undefined {
  const constructor = ownValue(prototype, 'constructor');
  const name = isObject(constructor) ? ownValue(constructor, 'name') : undefined;
  return typeof name === 'string' && name !== '' && name !== 'Object' ? name : undefined;
}

/** An object's functions are its methods, and no products of their own. */
const dataKeysOf = (value: object): string[] =>
  Object.keys(value)
    .slice(0, 12)
    .filter((key) => typeof ownValue(value, key) !== 'function');
