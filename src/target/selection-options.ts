import type { Deprecation } from '../program/entry.js';
import type { Value } from '../program/value.js';

/** What the config file says of the entries that `pattern` matches, as plain data. */
export interface EntrySettings {
  pattern: string;
  timeoutMs?: number;
  /** Takes raw addresses by design: its memory faults are notes. */
  unsafe?: boolean;
  deprecated?: Deprecation;
  /** The factory that makes its receiver. */
  receiver?: string;
  /** Whole argument lists: the samples, and draws from the arbitraries. */
  samples: (Value | { kind: 'factory'; name: string })[][];
}

/** The options that choose entries. */
export interface SelectionOptions {
  only: string[];
  skip: string[];
  includeDeprecated: boolean;
  timeoutMs: number;
  entries: EntrySettings[];
  /** The config file, and which code it has for children to run. */
  config?: { file: string; setup: boolean; factories: string[]; hasSampleFunctions?: boolean };
}
