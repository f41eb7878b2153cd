import type { Value, View } from './value.js';

export type NumberFormat = 'int32' | 'uint32' | 'int64' | 'double';

/** One type that a place accepts. */
export type Shape =
  | { type: 'undefined' | 'null' | 'boolean' | 'bigint' | 'function' | 'date' }
  /** `examples` are from its declaration's comment. */
  | { type: 'string'; examples?: string[] }
  | { type: 'number'; format?: NumberFormat }
  /** A string, number or boolean literal. */
  | { type: 'literal'; value: Value }
  /** Without `view`, any typed array. */
  | { type: 'bytes'; view?: View; sizes?: number[] }
  | { type: 'array'; element: Slot }
  | { type: 'object'; fields: NamedSlot[] }
  /** An instance of the class or interface of this name, or an external. Without `name`, any handle. */
  | { type: 'handle'; name?: string };

/** A parameter, field or element. With no shapes, nothing is known of it. */
export interface Slot {
  name?: string;
  optional?: boolean;
  shapes: Shape[];
}

export type NamedSlot = Slot & { name: string };

export interface Signature {
  params: Slot[];
  /** The last parameter repeats. */
  rest?: boolean;
}
