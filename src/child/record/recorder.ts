// Knows which entry each call of a script goes to, on one surface.
import { holderOf } from '../../mutate/calls.js';
import type { Entry } from '../../program/entry.js';
import type { Call } from '../../program/program.js';
import type { Value } from '../../program/value.js';
import type { RecordedSurface } from '../../protocol/recording.js';
import { follow } from '../build.js';
import { isObject, scanBuiltins } from '../builtins.js';
import { ownValue, type Callable } from '../functions.js';
import { chainOf, keyName, keyOf } from '../members.js';
import { ProductFinder } from '../products.js';
import { reflect } from '../reflect.js';
import { CallLog, type Callee, type RecorderOutput } from './call-log.js';
import { exportViews } from './export-view.js';
import { Handles } from './handles.js';
import { hasOwnMember, MemberPatches, type OnMember } from './member-patches.js';

export class Recorder {
  private readonly modules: unknown[] = [];
  private readonly classNames = new Map<unknown, string>();
  /** The exported functions, and those that calls have returned. */
  private readonly callees = new WeakMap<object, Omit<Callee, 'access'>>();
  private readonly watched = new WeakSet<object>();
  private readonly handles = new Handles();
  private readonly members = new MemberPatches((...all) => this.onMember(...all));
  private readonly views = exportViews({
    isWatched: (part) => this.watched.has(part),
    onCall: (real, access, args, make) => {
      const callee = this.callees.get(real);
      return callee ? this.record({ ...callee, access }, real as Callable, args, make) : make(args);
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
      noteResult: this.noteResult.bind(this),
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
      this.showConstructor(prototype);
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
    const callable = parts.at(-1);
    if (isObject(callable) && !this.callees.has(callable))
      this.callees.set(callable, { entry: entry.name, holder: holderOf(entry), key });
  }

  /** Not for a class in JavaScript, whose package may compare it with the class itself. */
  private showConstructor(prototype: object): void {
    const real = ownValue(prototype, 'constructor');
    if (typeof real === 'function' && Function.prototype.toString.call(real).endsWith('[native code] }'))
      Reflect.defineProperty(prototype, 'constructor', { value: this.views.viewOf(real) });
  }

  /** A script gets the same view of a thing, however it comes by it. */
  private record(...call: Parameters<CallLog['record']>): unknown {
    const result = this.log.record(...call);
    return this.isInside ? result : this.views.viewOf(result);
  }

  private readonly onMember: OnMember = ({ self, key, access, real }, args, make) => {
    const known = this.isInside ? undefined : this.handles.get(self);
    if (known?.value.kind !== 'ref') return make(args);
    const entry = `${this.ownerOf(self as object, key) ?? known.type}#${keyName(keyOf(key))}`;
    return this.record({ entry, access, holder: known.value, key: keyOf(key) }, real, args, make);
  };

  /** As reflection names members: by the exported class that has it, or else that is nearest below its holder. */
  private ownerOf(instance: object, key: PropertyKey): string | undefined {
    const chain = hasOwnMember(instance, key) ? [] : chainOf(Reflect.getPrototypeOf(instance));
    const upToHolder = chain.slice(0, chain.findIndex((link) => Object.hasOwn(link, key)) + 1);
    return upToHolder.flatMap((link) => this.classNames.get(link) ?? []).at(-1);
  }

  private noteResult({ id, entry }: Call, result: unknown, isReturned = false): void {
    if (isObject(result) && (this.handles.get(result) || this.handles.given.has(result))) return;
    for (const { path, type } of this.finder.find(entry, result, []).products) {
      const product = follow(result, path);
      const value: Value = { kind: 'ref', id, ...(path.length > 0 && { path }) };
      this.handles.add(product, { value, type });
      if (!isObject(product)) continue;
      if (typeof product === 'function' && product === result && isReturned) {
        // It is an entry of its own, named after the call that gave it.
        this.callees.set(product, { entry: `${entry}()`, holder: value });
        this.watched.add(product);
        return;
      }
      this.members.patchInstance(product);
      this.latest.set(type, new WeakRef(product));
    }
  }
}
