import type { Options } from '../config/options.js';
import type { Forbidden } from '../protocol/recording.js';
import { qualify } from '../target/entry-names.js';
import { namePattern } from '../target/patterns.js';
import type { SurfaceState } from './surface-state.js';
import type { TargetState } from './target-state.js';

/** What no script may call on a surface, as far as it is known now. */
export function forbiddenOn(
  surface: SurfaceState,
  { declared, jsDeprecations }: TargetState,
  options: Options,
): Forbidden {
  const named = [
    ...declared.map(({ subpath, name }) => qualify(subpath, name)),
    ...jsDeprecations.flatMap(({ name }) => name ?? []),
  ];
  const marked = !options.includeDeprecated;
  const configured = options.entries
    .filter(({ deprecated }) => deprecated && marked)
    .map(({ pattern }) => pattern);
  return {
    names: [...new Set([...surface.entries.keys(), ...named])].filter(
      (name) => surface.roleOf(name) === 'never',
    ),
    patterns: [...options.skip, ...configured].map(namePattern),
    sourceHashes: marked ? jsDeprecations.flatMap(({ sourceHash }) => sourceHash ?? []) : [],
    marked,
    overloads: Object.fromEntries(
      [...surface.entries].flatMap(([name, { overloads }]) => (overloads ? [[name, overloads]] : [])),
    ),
  };
}
