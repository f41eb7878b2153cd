import type { Key } from './value.js';

/** Something that can be called, and how to reach it. */
export interface Entry {
  /** `f`, `ns.f`, `Class`, `Class.staticMethod`, `Class#method`, `Class#accessor` or `(module)`. */
  name: string;
  kind: 'function' | 'class' | 'method' | 'accessor';
  /** The index of the module set's module that `path` starts from. */
  module: number;
  /** From the module's exports to the object that holds the entry. Absent: only instances have it. */
  path?: Key[];
  /** Absent when the module is itself the function. */
  key?: Key;
  /** For a member of instances, the name of their class. */
  owner?: string;
  /** For an accessor, which halves it has. */
  accessor?: { get: boolean; set: boolean };
  /** Implemented in the binary, not in JavaScript. */
  native: boolean;
  /** The parameter names of a JavaScript function. */
  parameters?: string[];
  /** It may take more than its parameters: through `arguments`, a rest parameter or a base class. */
  variadic?: boolean;
  /** For a JavaScript function, the first 16 hex digits of the SHA-256 of its source text. */
  sourceHash?: string;
  /** For a JavaScript function, the property names and strings in its source, which hint at options and modes. */
  words?: string[];
  /** Set when the function says so itself: a `deprecated` property or a `util.deprecate` wrapper. */
  deprecated?: Deprecation;
}

export interface Deprecation {
  /** The maintainer's own words, where there are any. */
  message?: string;
  /** Where it says so: `index.d.ts:41`, `util.deprecate wrapper`, `binding-fuzz.config.js`. */
  place: string;
}
