import type { Deprecation } from '../program/entry.js';
import { readScripts } from './scripts.js';
import type { Target } from './target.js';

/** A `@deprecated` tag in a package's JavaScript. */
export interface JsDeprecation {
  deprecation: Deprecation;
  /** As `Entry.sourceHash`, where the tag is on a function or class whose text no other function has. */
  sourceHash?: string;
  /** The entry's name, where the statement shows it. */
  name?: string;
  /** `name` is an export of an inner file: a JavaScript entry of that name may be something else. */
  nativeOnly?: boolean;
}

/** Loads TypeScript only if some file holds the tag. */
export async function readJsDeprecations(target: Target): Promise<JsDeprecation[]> {
  const scripts = readScripts(target);
  const tagged = [...scripts].filter(([, text]) => text.includes('@deprecated'));
  if (tagged.length === 0) return [];
  const { findTags } = await import('./js-tags.js');
  return tagged.flatMap(([file, text]) =>
    findTags(file, text, target.entryPoints.find((point) => point.file === file)?.subpath),
  );
}
