import type { Capabilities, Check } from '../check.js';
import { cudaFault } from './faults.js';
import { CUDA_KINDS } from './kinds.js';
import { readDeviceReport } from './sanitizer-report.js';

const needsGpu = ({ cuda }: Capabilities): string | undefined =>
  cuda?.gpu ? undefined : 'it needs a CUDA target and a GPU';

/** Only CUPTI shows the addon's allocations on the device. */
export const needsCupti = (host: Capabilities): string | undefined =>
  needsGpu(host) ?? (host.cuda?.cupti ? undefined : 'it needs CUPTI');

/** Waits for the device after each call, and blames its faults on the kernel and the call that caused them. */
export const cuda: Check = {
  name: 'cuda',
  kinds: CUDA_KINDS,
  unavailable: needsGpu,
  recognise: (log) => readDeviceReport(log.deviceReport ?? '') ?? cudaFault(log),
  improveRecord({ record }) {
    const access = record?.facts?.cudaAccess;
    return record && (access === 'read' || access === 'write') ? { ...record, access } : undefined;
  },
  listedAs: (host) => (host.cuda?.tool ? ['cuda', host.cuda.tool] : ['cuda']),
};
