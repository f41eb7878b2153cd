// The things that a script has got from the target, so that a later call can name them.
import type { Value } from '../../program/value.js';
import { isObject } from '../builtins.js';

/** Below this, a number that a call gave is more likely a count than an address. */
const LOWEST_ADDRESS = 0x10000;
const MOST_ADDRESSES = 1000;

export interface Known {
  /** How a program names it. */
  value: Value;
  /** As the search names the types of handles. */
  type: string;
}

export class Handles {
  /** The functions that the script has passed, which stay its own if the target gives them back. */
  readonly given = new WeakSet<object>();
  private readonly objects = new WeakMap<object, Known>();
  private readonly addresses = new Map<unknown, Known>();

  get(thing: unknown): Known | undefined {
    return isObject(thing) ? this.objects.get(thing) : this.addresses.get(thing);
  }

  /** An object keeps the name that it got first, as when a method returns its receiver. */
  add(thing: unknown, known: Known): void {
    if (isObject(thing)) {
      if (!this.objects.has(thing)) this.objects.set(thing, known);
    } else if (Number(thing) >= LOWEST_ADDRESS && this.addresses.size < MOST_ADDRESSES) {
      this.addresses.set(thing, known);
    }
  }
}
