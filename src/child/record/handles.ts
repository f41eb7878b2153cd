// The things that a script has got from the target, so that a later call can name them.
import type { Value } from '../../program/value.js';
import { isObject } from '../builtins.js';

const MOST = { ids: 1000, ownValues: 10_000, textLength: 128 };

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
  /** The numbers and texts that calls gave. */
  private readonly ids = new Map<unknown, Known>();
  private readonly ownValues = new Set<unknown>();

  get(thing: unknown): Known | undefined {
    return isObject(thing) ? this.objects.get(thing) : this.ids.get(thing);
  }

  /** The script has passed this before any call gave it. If one gives it later, it is data that comes back, and no id. */
  noteOwn(thing: unknown): void {
    const mayBeId = typeof thing === 'string' ? thing.length <= MOST.textLength : !isObject(thing);
    if (mayBeId && this.ownValues.size < MOST.ownValues) this.ownValues.add(thing);
  }

  /** An object keeps the name that it got first, as when a method returns its receiver. An id may be given out again. */
  add(thing: unknown, known: Known): void {
    if (isObject(thing)) {
      if (!this.objects.has(thing)) this.objects.set(thing, known);
    } else if (!this.ownValues.has(thing) && (this.ids.size < MOST.ids || this.ids.has(thing))) {
      this.ids.set(thing, known);
    }
  }
}
