import { isCudaRun, needsProbe, type Capabilities } from '../check.js';

/** Why the probe cannot stand in for the target's allocator, if it cannot. */
export function allocatorUnavailable(host: Capabilities): string | undefined {
  if (host.sanitizer === 'asan') return 'AddressSanitizer has replaced the allocator already';
  if (isCudaRun(host)) return "a static CUDA runtime's memory would be taken for the addon's own";
  return needsProbe(host) ?? (host.glibc ? undefined : 'it needs glibc');
}
