// What a script gets in place of a module's exports. Node-API's exports are often read-only, so they cannot be patched.
import { isObject } from '../builtins.js';
import type { Callable } from '../functions.js';

export interface ViewHooks {
  /** Whether this part of the exports is an entry, or holds one. */
  isWatched(part: object): boolean;
  /** `make` makes the call with the arguments that it is given. */
  onCall(
    callable: object,
    access: 'call' | 'new',
    args: unknown[],
    make: (args: unknown[]) => unknown,
  ): unknown;
}

/** Gives the function that makes a view, and the one that sees through a view. */
export function exportViews(hooks: ViewHooks): Record<'viewOf' | 'realOf', (value: unknown) => unknown> {
  const views = new WeakMap<object, object>();
  const reals = new WeakMap<object, object>();
  const realOf = (value: unknown) => (isObject(value) && reals.get(value)) || value;

  function viewOf(real: unknown): unknown {
    if (!isObject(real) || !hooks.isWatched(real)) return real;
    const known = views.get(real);
    if (known) return known;
    // A proxy may not hide a fixed property of its own target, so the target is a blank.
    const blank = typeof real === 'function' ? function () {}.bind(null) : {};
    Object.assign(blank, { [Symbol.for('nodejs.util.inspect.custom')]: () => real });
    const describe = (key: string | symbol) => {
      const property = Reflect.getOwnPropertyDescriptor(real, key);
      return property && 'value' in property ? { ...property, value: viewOf(property.value) } : property;
    };
    /** A proxy may call a property fixed only if that of its target is. */
    const mirror = (key: string | symbol) => Reflect.defineProperty(blank, key, describe(key)!);
    /** And it may refuse new keys only if its target does, and has the same ones. */
    const close = () => {
      for (const key of Reflect.ownKeys(blank))
        if (!Object.hasOwn(real, key)) Reflect.deleteProperty(blank, key);
      Reflect.ownKeys(real).forEach(mirror);
      Reflect.setPrototypeOf(blank, Reflect.getPrototypeOf(real));
      return Reflect.preventExtensions(blank);
    };
    const view: object = new Proxy(blank, {
      get: (_, key) => viewOf(Reflect.get(real, key)),
      set: (_, key, value) => Reflect.set(real, key, value),
      has: (_, key) => Reflect.has(real, key),
      ownKeys: () => (Reflect.isExtensible(blank) || close(), Reflect.ownKeys(real)),
      deleteProperty: (_, key) => Reflect.deleteProperty(real, key) && Reflect.deleteProperty(blank, key),
      defineProperty: (_, key, property) => {
        const given = 'value' in property ? { ...property, value: realOf(property.value) } : property;
        const isDefined = Reflect.defineProperty(real, key, given);
        if (isDefined && (property.configurable === false || !Reflect.isExtensible(blank))) mirror(key);
        return isDefined;
      },
      preventExtensions: () => Reflect.preventExtensions(real) && close(),
      isExtensible: () => Reflect.isExtensible(real) || !close(),
      getPrototypeOf: () => Reflect.getPrototypeOf(real),
      setPrototypeOf: (_, prototype) => Reflect.setPrototypeOf(real, prototype),
      getOwnPropertyDescriptor(_, key) {
        const property = describe(key);
        const isFixed = Reflect.getOwnPropertyDescriptor(blank, key)?.configurable === false;
        return property && { ...property, configurable: !isFixed };
      },
      apply: (_, self, args: unknown[]) =>
        hooks.onCall(real, 'call', args, (given) => Reflect.apply(real as Callable, realOf(self), given)),
      construct: (_, args: unknown[], newTarget) =>
        hooks.onCall(real, 'new', args, (given) =>
          Reflect.construct(real as Callable, given, realOf(newTarget) as Callable),
        ) as object,
    });
    views.set(real, view);
    reals.set(view, real);
    return view;
  }

  return { viewOf, realOf };
}
