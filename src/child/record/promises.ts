// Learns how a promise ends, while the script keeps that very promise.
import { promiseHooks } from 'node:v8';

const followed = new WeakSet<object>();
/** For a promise that nothing followed when it was rejected: the rejection that Node reports in its place. */
const reported = new WeakMap<object, Promise<never>>();
let isListening = false;
let isOurs = false;

/** Must come before the target makes a promise, since it may handle the rejection itself. */
export function listenToPromises(): void {
  if (isListening) return;
  isListening = true;
  promiseHooks.onInit((_, parent: object | undefined) => {
    if (!parent || isOurs) return;
    followed.add(parent);
    reported.get(parent)?.catch(() => undefined);
  });
}

/** A rejection that the script ignores is still an unhandled one. */
export function observe(
  promise: Promise<unknown>,
  onValue: (value: unknown) => void,
  onError: () => void,
): void {
  isOurs = true;
  void Promise.prototype.then.call(promise, onValue, (error: Error) => {
    onError();
    if (!followed.has(promise) && !reported.has(promise)) reported.set(promise, Promise.reject(error));
  });
  isOurs = false;
}
