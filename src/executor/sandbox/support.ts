import { spawnSync } from 'node:child_process';
import type { ProbeFiles } from '../probe/locate.js';
import { UsageError } from '../../support/usage-error.js';

export interface Sandbox {
  available: true;
  landlockAbi: number;
  /** Whether a confined process may be a fork server. */
  scopesSignals: boolean;
}

export type SandboxSupport = Sandbox | { available: false; reason: string };

const ABI_WITH_SCOPES = 6;

/** Has the launcher try every layer on itself, since a container may refuse what the kernel offers. */
export function sandboxSupport(probe: ProbeFiles): SandboxSupport {
  const check = spawnSync(probe.launcher, ['--check'], { encoding: 'utf8', env: {} });
  if (check.error) return { available: false, reason: `the launcher does not start: ${check.error.message}` };
  if (check.status !== 0) {
    const said = check.stderr.replace('binding-fuzz launcher: ', '').trim();
    return {
      available: false,
      reason: said || `the launcher ended with ${check.signal ?? String(check.status)}`,
    };
  }
  const landlockAbi = Number(check.stdout);
  return { available: true, landlockAbi, scopesSignals: landlockAbi >= ABI_WITH_SCOPES };
}

export function requireSandbox(probe: ProbeFiles): Sandbox {
  const support = sandboxSupport(probe);
  if (support.available) return support;
  throw new UsageError(
    `The addon cannot be confined here: ${support.reason}. Random arguments can make it overwrite files or ` +
      'signal processes. On a machine that you can throw away, run with --no-sandbox.',
  );
}
