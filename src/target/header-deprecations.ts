import { basename } from 'node:path';
import type { Deprecation } from '../program/entry.js';
import { isFile, requiredText } from '../support/files.js';
import { UsageError } from '../support/usage-error.js';
import { declarationIn, markerTest, taggedReason } from './header-declaration.js';
import { scanHeader, type Macro } from './header-scan.js';

/** The deprecated functions and classes of C or C++ headers, under each name that a binding may give them. */
export function readHeaderDeprecations(files: string[]): Map<string, Deprecation> {
  const headers = [...new Set(files)].map((file) => ({
    file: basename(file),
    ...scanHeader(readHeader(file)),
  }));
  const macros = headers.flatMap((header) => header.macros);
  const isMarker = markerTest(macros);

  /** For each name, its overloads by signature. */
  const declared = new Map<string, Map<string, Deprecation | undefined>>();
  for (const { file, statements, strings, undefinedAt, macros } of headers) {
    const found = [
      ...statements.flatMap((statement) => declarationIn(statement, strings, isMarker) ?? []),
      ...macros
        .map(({ name, line, comment }) => ({ name, line, signature: '', reason: taggedReason(comment) }))
        .filter(({ reason }) => reason !== undefined),
    ];
    for (const { name, signature, line, reason } of found) {
      // After its `#undef`, a name means an older revision that only the library itself still has.
      if (declared.has(name) && line > (undefinedAt.get(name) ?? Infinity)) continue;
      const overloads = declared.get(name) ?? new Map<string, Deprecation | undefined>();
      const deprecation =
        reason === undefined ? undefined : { ...(reason && { message: reason }), place: `${file}:${line}` };
      declared.set(name, overloads.set(signature, overloads.get(signature) ?? deprecation));
    }
  }

  const deprecations = new Map<string, Deprecation>();
  for (const [name, overloads] of declared) {
    const [first, ...others] = overloads.values();
    if (first && others.every(Boolean)) deprecations.set(name, first);
  }
  addAliases(deprecations, macros, new Set(declared.keys()));
  return deprecations;
}

function readHeader(file: string): string {
  if (!isFile(file))
    throw new UsageError(`--deprecated-from: there is no file ${file}. Name a C or C++ header.`);
  const text = requiredText(file);
  if (text.includes('\0'))
    throw new UsageError(`--deprecated-from: ${file} is not text. Name the library's header.`);
  if (text.trim() === '') throw new UsageError(`--deprecated-from: ${file} is empty.`);
  return text;
}

/** `_v2` is a later revision of a CUDA function; `_ptsz` and `_ptds` use a default stream for each thread. */
function addAliases(deprecations: Map<string, Deprecation>, macros: Macro[], declared: Set<string>): void {
  const copy = (from: string, to: string) => {
    const deprecation = deprecations.get(from);
    if (deprecation && !deprecations.has(to)) deprecations.set(to, deprecation);
  };
  const aliases = macros.flatMap(({ name, body }) => {
    const [, plain, wrapped] = /^(?:(\w+)|[A-Z\d_]+\((\w+)\))$/.exec(body) ?? [];
    const meaning = plain ?? wrapped;
    return meaning ? [{ name, meaning }] : [];
  });
  for (let size = -1; size < deprecations.size;) {
    size = deprecations.size;
    for (const { name, meaning } of aliases) {
      copy(meaning, name);
      // Without such a macro, `f_v2` is what replaces a deprecated `f`.
      const revision = meaning.startsWith(name)
        ? Number(/^_v(\d\d?)$/.exec(meaning.slice(name.length))?.[1])
        : 0;
      for (let older = 2; older <= revision; older++) copy(name, `${name}_v${older}`);
    }
  }
  for (const name of [...deprecations.keys()]) {
    const stem = name.replace(/_v\d+$/, '');
    if (!declared.has(stem) && !aliases.some((alias) => alias.name === stem)) copy(name, stem);
    for (const suffix of ['_ptsz', '_ptds']) copy(name, name + suffix);
  }
}
