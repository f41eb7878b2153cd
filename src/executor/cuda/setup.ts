import { dirname, join } from 'node:path';
import type { Options } from '../../config/options.js';
import type { CudaSettings, CudaUse } from '../../protocol/cuda-settings.js';
import type { Policy } from '../../protocol/policy.js';
import { entriesOf, realPaths } from '../../support/files.js';
import { UsageError } from '../../support/usage-error.js';
import { gpuEnvironment, type Gpu, type NoGpu } from './gpu.js';

export interface CudaSetup {
  /** Adds what CUDA needs to a child's policy. */
  widen: (policy: Policy) => Policy;
  /** To be laid over a child's environment. */
  env: Record<string, string>;
  /** How many executors may work beside the one that searches on the card. */
  mostHelpers: number;
  /** What a child is told. */
  settings: CudaSettings;
  /** What cannot be done on this machine. */
  notes: string[];
}

export type CudaOptions = Pick<Options, 'gpuMemoryBytes' | 'requireGpu' | 'cudaSanitizer'>;

/** Each may hold a context, and a card makes hardly more contexts a second for more of them. */
const MOST_HELPERS = 3;
const CACHE_BYTES = 2 ** 28;
/** Under WSL2 the GPU is `dxg`, and parts of its driver lie in this folder. */
const DEVICES = /^(nvidia(ctl|\d+|-uvm)|dxg)$/;
const WSL_DRIVERS = '/usr/lib/wsl';
/** The rights to MIG instances. */
const CAPABILITIES = '/dev/nvidia-caps';

const NO_CUPTI =
  'No CUPTI that suits the driver was found, so --gpu-memory cannot be enforced, kernels go unnamed, and ' +
  "ignored errors, overruns and leaks of device memory go unseen. Install the toolkit's CUPTI, or set CUDA_HOME.";

/**
 * What the children of a CUDA target need. Throws a UsageError if the options ask for what is not there.
 * In the folder `cache` the driver keeps the PTX that it has compiled, for later children.
 */
export function cudaSetup(
  options: CudaOptions,
  gpu: Gpu | NoGpu,
  use: CudaUse,
  cache: string,
  deviceFolder = '/dev',
): CudaSetup {
  if ('unavailable' in gpu) return withoutGpu(options, gpu.unavailable, use);
  if (options.cudaSanitizer && !gpu.sanitizer)
    throw new UsageError('--cuda-sanitizer needs compute-sanitizer. Put it on the PATH, or set CUDA_HOME.');
  const devices = entriesOf(deviceFolder).flatMap(({ name }) =>
    DEVICES.test(name) ? join(deviceFolder, name) : [],
  );
  const libraries = [gpu.library, gpu.cupti ?? [], gpu.compilers ?? []]
    .flat()
    .flatMap(realPaths)
    .map(dirname);
  return {
    widen: (policy) => ({
      ...policy,
      read: [...policy.read, ...libraries, CAPABILITIES, WSL_DRIVERS],
      write: [...policy.write, ...devices, cache],
      unixSockets: policy.unixSockets ?? 'bind',
      gpu: true,
    }),
    env: { ...gpuEnvironment(gpu.device), CUDA_CACHE_PATH: cache, CUDA_CACHE_MAXSIZE: String(CACHE_BYTES) },
    // Without CUPTI nothing tells which entries can stay off the card.
    mostHelpers: gpu.cupti && !options.cudaSanitizer ? MOST_HELPERS : 0,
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
    mostHelpers: 0,
    settings: { gpu: false, use },
    notes: [`The target uses CUDA, but there is no GPU: ${reason}. Only its argument handling was fuzzed.`],
  };
}
