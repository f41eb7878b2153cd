// Knows which entry each call of a script goes to, on one surface.
import { holderOf } from '../../generate/calls.js';
import type { Entry } from '../../program/entry.js';
import type { Call } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import type { RecordedSurface } from '../../protocol/recording.js';
import { follow } from '../build.js';
import { isObject, scanBuiltins } from '../builtins.js';
import type { Callable } from '../functions.js';
import { chainOf, keyName, keyOf } from '../members.js';
import { ProductFinder } from '../products.js';
import { reflect } from '../reflect.js';
import { CallLog, type RecorderOutput } from './call-log.js';
import { exportViews } from './export-view.js';
import { Handles } from './handles.js';
import { MemberPatches, ownChainOf, type OnMember } from './member-patches.js';

export class Recorder {
  private readonly modules: unknown[] = [];
  private readonly classNames = new Map<unknown, string>();
  private readonly entries = new Map<unknown, Entry>();
  private readonly watched = new WeakSet<object>();
  private readonly handles = new Handles();
  private readonly members = new MemberPatches((...all) => this.onMember(...all));
  private readonly views = exportViews({
    isWatched: (part) => this.watched.has(part),
    onCall: (real, access, args, make) => {
      const entry = this.entries.get(real);
      if (!entry) return make(args);
      const callee = { entry: entry.name, access, holder: holderOf(entry), key: entry.key };
      return this.log.record(callee, real as Callable, args, make);
    },
  });
  private finder = new ProductFinder([], [], undefined);
  private readonly log: CallLog;
  /** The latest handles by their types, for a fragment that uses one without making it. */
  readonly latest = new Map<string, WeakRef<object>>();

  constructor(
    readonly surface: RecordedSurface,
    output: RecorderOutput,
  ) {
    const target = {
      handles: this.handles,
      realOf: this.views.realOf,
      noteResult: (call: Call, result: unknown) => this.noteResult(call, result),
    };
    this.log = new CallLog(surface, target, output);
  }

  /** Whether the target is running, so that a call or an import is its own and not the script's. */
  get isInside(): boolean {
    return this.log.isInside;
  }

  /** Gives what a script should get in place of the exports of the surface's module `index`. */
  adopt(index: number, exports: unknown): unknown {
    if (this.modules.includes(exports) || this.views.realOf(exports) !== exports)
      return this.views.viewOf(exports);
    this.modules[index] = exports;
    scanBuiltins();
    const { entries, classes } = reflect(this.modules, this.surface.prefixes, Reflect.get);
    for (const entry of entries) if (entry.owner === undefined) this.watchExport(entry);
    for (const place of classes) {
      const prototype = follow(this.modules[place.module], [...place.path, 'prototype']) as object;
      this.classNames.set(prototype, place.name);
      chainOf(prototype).forEach((link) => this.members.patch(link));
    }
    this.finder = new ProductFinder(this.modules, classes, undefined);
    return this.views.viewOf(exports);
  }

  private watchExport(entry: Entry): void {
    const { module, path = [], key } = entry;
    const whole = key === undefined ? path : [...path, key];
    const parts = [...whole.keys(), whole.length].map((length) => {
      const part = follow(this.modules[module], whole.slice(0, length));
      if (isObject(part)) this.watched.add(part);
      this.handles.add(part, { value: { kind: 'export', module, path: whole.slice(0, length) }, type: '' });
      return part;
    });
    if (!this.entries.has(parts.at(-1))) this.entries.set(parts.at(-1), entry);
  }

  private readonly onMember: OnMember = ({ self, key, access, real }, args, make) => {
    const known = this.isInside ? undefined : this.handles.get(self);
    if (known?.value.kind !== 'ref') return make(args);
    const entry = `${this.ownerOf(self as object, key) ?? known.type}#${keyName(keyOf(key))}`;
    return this.log.record({ entry, access, holder: known.value, key: keyOf(key) }, real, args, make);
  };

  /** As reflection names members: by the exported class that has it, or else that is nearest below its holder. */
  private ownerOf(instance: object, key: PropertyKey): string | undefined {
    const chain = Object.hasOwn(instance, key) ? [] : ownChainOf(instance);
    const upToHolder = chain.slice(0, chain.findIndex((link) => Object.hasOwn(link, key)) + 1);
    return upToHolder.flatMap((link) => this.classNames.get(link) ?? []).at(-1);
  }

  /** Gives what the script should get in place of the result. */
  private noteResult({ id, entry }: Call, result: unknown): unknown {
    if (this.handles.get(result)) return result;
    for (const { path, type } of this.finder.find(entry, result, []).products) {
      const product = follow(result, path);
      const value: Value = { kind: 'ref', id, ...(path.length > 0 && { path }) };
      if (typeof product === 'function' && product === result)
        return this.watchFunction(product as Callable, entry, value);
      this.handles.add(product, { value, type });
      if (!isObject(product)) continue;
      this.members.patchInstance(product);
      this.latest.set(type, new WeakRef(product));
    }
    return result;
  }

  /** A function that a call gave is an entry of its own, named after that call. */
  private watchFunction(real: Callable, maker: string, holder: Value): Callable {
    const callee = { entry: `${maker}()`, access: 'call' as const, holder };
    const watched = new Proxy(real, {
      apply: (_, self, args: unknown[]) =>
        this.log.record(callee, real, args, (given) => Reflect.apply(real, self, given)),
    });
    this.handles.add(watched, { value: holder, type: `function from ${callee.entry}` });
    return watched;
  }
}
