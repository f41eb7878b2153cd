// What the probe has seen of CUDA's calls tells the cause of a fault, with no trial.
import type { Finding } from '../../report/report.js';
import type { Facts } from './facts.js';

const OUT_OF_BOUNDS = ['cuda-illegal-address', 'cuda-misaligned-address', 'cuda-overrun'];

const isAddress = (role: string) => role === 'address' || role === 'host';

/** Findings that share one of these have one cause. Empty for a fault that has nothing to do with CUDA. */
export function cudaKeys({ outcome: { diagnosis, exit }, native }: Facts): string[] {
  const role = exit.record?.facts?.cudaUnchecked;
  if (role !== undefined) return [`${isAddress(role) ? 'address' : 'handle'} ${native}`];
  if (diagnosis.kind === 'cuda-short-buffer') return [`count ${native}`];
  // A library chooses among many kernels for one call, and they all lack the same check of its arguments.
  if (OUT_OF_BOUNDS.includes(diagnosis.kind)) return [diagnosis.cause, `bounds on the device ${native}`];
  return diagnosis.kind === 'cuda-ignored-error' ? [diagnosis.cause, `ignored ${native}`] : [];
}

export function explainOnCuda({ outcome: { diagnosis, exit } }: Facts): Finding['explanation'] | undefined {
  const { cudaUnchecked: role, cudaRunning, cudaFunction } = exit.record?.facts ?? {};
  if (diagnosis.kind === 'cuda-short-buffer')
    return {
      cause: `It passes a count to \`${cudaFunction}\` that is larger than the buffer that it was given.`,
      mend: "Compare the count with the buffer's length before the copy. If it is larger, throw a RangeError and return.",
      evidence: 'The probe saw the addon read that buffer, and then saw the count reach CUDA.',
    };
  if (role === undefined) return undefined;
  const [what, live] = isAddress(role)
    ? ['an address', 'allocation']
    : [`a ${role}`.replace(/^a e/, 'an e'), role];
  return {
    cause: `A value from JavaScript reaches ${cudaRunning ? `\`${cudaRunning}\`` : 'the driver'} as ${what}, unchecked, and CUDA follows it.`,
    mend: `Keep a table of each ${live} that you hand out, and refuse any other value. If it is by design, mark the entry \`unsafe\` in the config file.`,
    evidence: cudaRunning
      ? `The process ended within that call, and the value was no live ${live}.`
      : 'The process ended in the driver, at a value that the addon had read from its arguments.',
  };
}
