// Stands for whatever a script lacks: a module that is not installed, a name that is not defined, an assertion.
import { isObject } from '../builtins.js';
import { isNative, type Callable } from '../functions.js';

const standIns = new WeakSet<object>();

export const isStandIn = (value: unknown): boolean => isObject(value) && standIns.has(value);

/** An assertion, as `throws`, may be all that runs a call. So may a framework that is not known. */
function runCallbacks(args: unknown[]): void {
  for (const callback of args) {
    // A class of the target is more likely there to be compared with.
    if (typeof callback !== 'function' || isStandIn(callback) || isNative(callback as Callable)) continue;
    try {
      const result = (callback as Callable)(standIn());
      if (result instanceof Promise) result.catch(() => undefined);
    } catch {
      // It was expected, or else it is the script's own business.
    }
  }
}

/** It has every property, keeps those that are set, and can be called and constructed. `own` are its real properties. */
export function standIn(
  own: Record<PropertyKey, unknown> = {},
  onCall: (args: unknown[]) => unknown = runCallbacks,
): Callable {
  const properties = new Map<PropertyKey, unknown>([
    // Otherwise `await` and loops would wait for it for ever.
    ['then', undefined],
    [Symbol.iterator, () => [].values()],
    [Symbol.asyncIterator, undefined],
    [Symbol.toPrimitive, (hint: string) => (hint === 'number' ? 1 : 'a')],
    ['__esModule', true],
    ...Reflect.ownKeys(own).map((key) => [key, own[key]] as const),
  ]);
  const made: Callable = new Proxy(function () {}.bind(null), {
    get(_, key) {
      if (!properties.has(key)) properties.set(key, key === 'default' ? made : standIn());
      return properties.get(key);
    },
    set: (_, key, value) => !!properties.set(key, value),
    apply: (_, __, args: unknown[]) => onCall(args) ?? standIn(),
    construct: () => standIn(),
  });
  standIns.add(made);
  return made;
}
