import { dirname } from 'node:path';
import type { Options } from '../config/options.js';
import type { CudaSettings, CudaUse } from '../protocol/cuda-settings.js';
import type { Policy } from '../protocol/policy.js';
import { entriesOf, realPaths } from '../support/files.js';
import { UsageError } from '../support/usage-error.js';
import { gpuEnvironment, type Gpu, type NoGpu } from './gpu.js';

export interface CudaSetup {
  /** Adds what CUDA needs to a child's policy. */
  widen: (policy: Policy) => Policy;
  /** To be laid over a child's environment. */
  env: Record<string, string>;
  /** The most children that should make calls at once. */
  mostJobs: number;
  /** What a child is told. */
  settings: CudaSettings;
  /** What cannot be done on this machine. */
  notes: string[];
}

export type CudaOptions = Pick<Options, 'gpuMemoryBytes' | 'requireGpu' | 'cudaSanitizer'>;

/** Contexts take turns on a card: two that launch small kernels make far fewer calls together than one. */
const MOST_JOBS = 1;
const DEVICES = /^nvidia(ctl|\d+|-uvm)$/;
/** The rights to MIG instances. */
const CAPABILITIES = '/dev/nvidia-caps';

const NO_CUPTI =
  'No CUPTI that suits the driver was found, so --gpu-memory cannot be enforced, kernels go unnamed, and ' +
  "ignored errors, overruns and leaks of device memory go unseen. Install the toolkit's CUPTI, or set CUDA_HOME.";

/** What the children of a CUDA target need. Throws a UsageError if the options ask for what is not there. */
export function cudaSetup(options: CudaOptions, gpu: Gpu | NoGpu, use: CudaUse): CudaSetup {
  if ('unavailable' in gpu) return withoutGpu(options, gpu.unavailable, use);
  if (options.cudaSanitizer && !gpu.sanitizer)
    throw new UsageError('--cuda-sanitizer needs compute-sanitizer. Put it on the PATH, or set CUDA_HOME.');
  const devices = entriesOf('/dev').flatMap(({ name }) => (DEVICES.test(name) ? [`/dev/${name}`] : []));
  const libraries = [gpu.library, gpu.cupti ?? []].flat().flatMap(realPaths).map(dirname);
  return {
    widen: (policy) => ({
      ...policy,
      read: [...policy.read, ...libraries, CAPABILITIES],
      write: [...policy.write, ...devices],
      unixSockets: policy.unixSockets ?? 'bind',
      gpu: true,
    }),
    env: gpuEnvironment(gpu.device),
    mostJobs: MOST_JOBS,
    settings: {
      gpu: true,
      cupti: gpu.cupti,
      memoryBytes: options.gpuMemoryBytes,
    },
    notes: gpu.cupti ? [] : [NO_CUPTI],
  };
}

function withoutGpu(options: CudaOptions, reason: string, use: CudaUse): CudaSetup {
  const needs = options.requireGpu ? '--require-gpu' : options.cudaSanitizer && '--cuda-sanitizer';
  if (needs)
    throw new UsageError(`The target uses CUDA and ${needs} was given, but there is no GPU: ${reason}.`);
  return {
    widen: (policy) => policy,
    env: {},
    mostJobs: Infinity,
    settings: { gpu: false, use },
    notes: [`The target uses CUDA, but there is no GPU: ${reason}. Only its argument handling was fuzzed.`],
  };
}
