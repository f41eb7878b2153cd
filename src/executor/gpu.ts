import type { Options, Technique } from '../config/options.js';
import { findGpu, holdGpu } from '../cuda/gpu.js';
import type { CudaUse } from '../checks/cuda/probe.js';
import { cudaSetup } from '../cuda/setup.js';
import type { ExecutorConfig } from './executor-config.js';

/** A static runtime would be taken for the addon's own code and memory. `leaks` then means device memory. */
const NOT_WITH_CUDA: Technique[] = ['coverage', 'guarded-heap', 'uninitialised'];

/** Makes the setting one for a CUDA target. Gives the function that lets go of the GPU. */
export async function useGpu(
  executorConfig: ExecutorConfig,
  options: Options,
  use: CudaUse,
): Promise<() => void> {
  const { probe } = executorConfig;
  const found = probe
    ? await findGpu(options, probe)
    : { unavailable: 'the probe, which watches it, is off' };
  const gpu = 'unavailable' in found ? undefined : found;
  executorConfig.cuda = { setup: cudaSetup(options, found, use), gpu };
  // An addon that only may use CUDA is an ordinary one on a machine without it.
  if (gpu || use !== 'dlopen')
    executorConfig.techniques = executorConfig.techniques.filter(
      (technique) => !NOT_WITH_CUDA.includes(technique),
    );
  return gpu && probe ? holdGpu(options, probe, gpu) : () => undefined;
}
