import type { Duration, UserOptions } from './user-options.js';

/** Stands for what a factory makes. */
export interface FactoryProduct {
  $factory: string;
}

/** What the config file says of the entries that a glob matches. */
export interface EntryConfig {
  /** For each call; a number is in milliseconds. */
  timeout?: Duration | number;
  /** It takes raw addresses by design, so its memory faults are notes. */
  unsafe?: boolean;
  /** The name of the factory that makes its `this`. */
  receiver?: string;
  /** Argument lists that it accepts. An argument is a value or `factory('name')`. */
  samples?: unknown[][];
  /** One argument list, each a fast-check arbitrary, a value or `factory('name')`. */
  args?: unknown[];
}

/** The config file. `Addon` is the type of the target's exports. */
export interface Config<Addon = unknown> extends Omit<UserOptions, 'config'> {
  /** What to fuzz when the command line names nothing. */
  target?: string;
  /** Paths that the sandbox opens. */
  allow?: { read?: string | string[]; write?: string | string[] };
  /** Globs of entries that are deprecated, with or without the reason. */
  deprecated?: string[] | Record<string, string>;
  /** Runs in each child, after the target has loaded and before any call. */
  setup?: (addon: Addon) => unknown;
  /** Make receivers and arguments that the fuzzer cannot make by itself. Each may be async. */
  factories?: Record<string, (addon: Addon) => unknown>;
  /** Settings by entry name or glob. */
  entries?: Record<string, EntryConfig>;
}

/** Gives a config file its types. */
export function defineConfig<Addon = unknown>(config: Config<Addon>): Config<Addon> {
  return config;
}

/** In `samples` or `args`, the product of the factory of this name. */
export function factory(name: string): FactoryProduct {
  return { $factory: name };
}
