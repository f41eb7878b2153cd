import { delimiter, resolve } from 'node:path';

const INHERITED =
  /^(PATH|LD_LIBRARY_PATH|CUDA_VISIBLE_DEVICES|CUDA_DEVICE_ORDER|LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;

/** A child's whole environment. `passed` holds `NAME` or `NAME=VALUE`, and wins over the defaults. */
export function childEnvironment(passed: string[], scratch: string): Record<string, string> {
  const inherited = Object.keys(process.env).filter((name) => INHERITED.test(name));
  const environment = Object.fromEntries([
    ...inherited.flatMap(variable),
    ['HOME', scratch],
    ['TMPDIR', scratch],
    ...passedVariables(passed),
  ]);
  const { LD_LIBRARY_PATH: libraries } = environment;
  return libraries ? { ...environment, LD_LIBRARY_PATH: fromHere(libraries) } : environment;
}

export const passedVariables = (passed: string[]): [string, string][] => passed.flatMap(variable);

/** The loader takes a relative or empty item from the working folder, which for a child is another. */
const fromHere = (searchPath: string) =>
  searchPath
    .split(delimiter)
    .map((item) => (/^\$\{?ORIGIN\b/.test(item) ? item : resolve(item)))
    .join(delimiter);

function variable(entry: string): [string, string][] {
  const equals = entry.indexOf('=');
  if (equals >= 0) return [[entry.slice(0, equals), entry.slice(equals + 1)]];
  const value = process.env[entry];
  return typeof value === 'string' ? [[entry, value]] : [];
}
