import { isCudaRun, needsProbe, type Capabilities } from '../check.js';

export const hasOwnAllocator = ({ sanitizer }: Capabilities): boolean =>
  sanitizer === 'asan' || sanitizer === 'tsan';

/** Why the probe cannot stand in for the target's allocator, if it cannot. */
export function allocatorUnavailable(host: Capabilities): string | undefined {
  if (hasOwnAllocator(host)) return 'the sanitizer has replaced the allocator already';
  if (isCudaRun(host)) return "a static CUDA runtime's memory would be taken for the addon's own";
  return needsProbe(host) ?? (host.glibc ? undefined : 'it needs glibc');
}
