import { basename } from 'node:path';
import { CHECKS } from '../detect/checks/registry.js';
import type { CrashContext } from '../detect/crash/crash-context.js';
import { ADDON } from '../support/product.js';
import type { ExecutorConfig } from './executor-config.js';

/** `libraries` are those that came with the target. They count by name, since a worker's paths are not ours. */
export function crashContextOf({ host }: ExecutorConfig, libraries: string[]): CrashContext {
  const names = new Set(libraries.map((path) => basename(path)));
  return {
    isTarget: (module) =>
      module.endsWith('.node') ? basename(module) !== ADDON : names.has(basename(module)),
    checks: CHECKS,
    processDetector: host.sanitizer ?? (host.cuda?.gpu ? 'cuda' : undefined),
  };
}
