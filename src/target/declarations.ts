import type { Declared, Target } from './target.js';

/** Every callable that the target's declaration files describe. Loads TypeScript only if there are any. */
export async function readDeclarations(target: Target): Promise<Declared[]> {
  if (target.types.length === 0) return [];
  const { readTypes } = await import('./declarations/read.js');
  return readTypes(target);
}
