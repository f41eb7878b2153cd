import type { Session } from '../../executor/session.js';
import type { InspectedTarget } from '../../executor/inspect.js';

/** What besides the binary must agree for a slice to mean the same on a worker. It reads as part of a message. */
export function traitsOf({ target, options }: Session, { inspected }: InspectedTarget): string {
  const modules = inspected
    .flatMap(({ spec }) => spec.moduleSet.modules.map(({ file }) => file))
    .filter(Boolean);
  const factories = options.config?.factories.toSorted() ?? [];
  return [
    `version ${target.version ?? 'unknown'}`,
    `modules [${modules.join(', ')}]`,
    `factories [${factories.join(', ')}]`,
    options.config?.setup ? 'a setup' : 'no setup',
  ].join(', ');
}
