import { createRequire } from 'node:module';
import type TypeScript from 'typescript';
import type { Deprecation } from '../program/entry.js';
import { requireCached } from '../support/require-cached.js';

// Importing this file is slow: reach it only through `await import()`.

/** Not by `import`, which would first scan all nine megabytes for the names of its exports. */
export const ts = requireCached(createRequire(import.meta.url).resolve('typescript')) as typeof TypeScript;

export type { TypeScript };

export function lineOf(node: TypeScript.Node): number {
  return node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
}

/** What the `@deprecated` tag on this node says. `show` gives a file's name as a report has it. */
export function deprecationOf(
  node: TypeScript.Node,
  show: (file: string) => string,
): Deprecation | undefined {
  const tag = ts.getJSDocDeprecatedTag(node);
  if (!tag) return undefined;
  const message = ts.getTextOfJSDocComment(tag.comment)?.replace(/\s+/g, ' ').trim();
  return { ...(message && { message }), place: `${show(node.getSourceFile().fileName)}:${lineOf(tag)}` };
}
