import type { JsDeprecation } from './js-tags.js';
import { readScripts } from './scripts.js';
import type { Target } from './target.js';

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
