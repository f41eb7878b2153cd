import module from 'node:module';
import type TypeScript from 'typescript';
import type { Deprecation } from '../program/entry.js';

// Importing this file costs a quarter of a second: reach it only through `await import()`.

// Node 22 and later keep the compiled code between runs.
(module as { enableCompileCache?: () => unknown }).enableCompileCache?.();

/** By `require`, since `import` would first scan all nine megabytes for the names of its exports. */
export const ts = module.createRequire(import.meta.url)('typescript') as typeof TypeScript;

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
