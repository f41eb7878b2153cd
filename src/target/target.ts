import type { Deprecation } from '../program/entry.js';
import type { Surface } from '../program/program.js';
import type { Signature } from '../program/shape.js';

/** What the command line named, as far as the disk tells without loading anything. */
export interface Target {
  kind: 'binary' | 'package';
  /** The absolute real path of the binary, or of the package's folder. */
  path: string;
  name: string;
  version?: string;
  /** A package's JavaScript entry points, the main one first. `file` is relative to `path`. */
  entryPoints: { subpath: string; file: string }[];
  /** Declaration files, each with the entry point's subpath (`.` for the main one or a binary) it describes. */
  types: TypesFile[];
}

export interface TypesFile {
  subpath: string;
  /** Absolute. */
  file: string;
  /** `given` by `--types`, the target's `own`, or `borrowed` from `@types` or a wrapper, which promises nothing. */
  origin: 'given' | 'own' | 'borrowed';
}

export interface Overload extends Signature {
  deprecated?: Deprecation;
  /** The class or interface of its result, or of what its promise gives. */
  gives?: string;
}

/** A callable that the declarations describe. */
export interface Declared {
  /** The entry point's subpath. */
  subpath: string;
  /** The surface that its file describes: a binary's exports, or a package's API. */
  surface: Surface;
  /** As an entry is named within that entry point; members of an interface too: `Interface#method`. */
  name: string;
  kind: 'function' | 'class' | 'method' | 'accessor';
  overloads: Overload[];
  /** Set when all of it is deprecated: every overload, or its class or namespace. */
  deprecated?: Deprecation;
  /** The name of the class or namespace that is deprecated as a whole and that it is, or lies in. */
  deprecatedScope?: string;
  /** The types promise that it exists at run time: not optional, abstract, private or a mere type. */
  promised: boolean;
  /** `index.d.ts:41` */
  place: string;
  /** The same, with an absolute path. */
  at: { file: string; line: number };
}
