import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Options } from '../config/options.js';
import { findGpu, holdGpu } from './cuda/gpu.js';
import { cudaSetup } from './cuda/setup.js';
import type { CudaUse } from '../protocol/cuda-settings.js';
import type { ExecutorConfig } from './executor-config.js';

/** Makes the config one for a CUDA target. Gives the function that lets go of the GPU. */
export async function useGpu(config: ExecutorConfig, options: Options, use: CudaUse): Promise<() => void> {
  const { probe } = config;
  const found = probe
    ? await findGpu(options, probe)
    : { unavailable: 'the probe, which watches it, is off' };
  const gpu = 'unavailable' in found ? undefined : found;
  const cache = join(config.scratch.path, 'cuda-cache');
  if (gpu) mkdirSync(cache);
  config.cuda = { setup: cudaSetup(options, found, use, cache), gpu };
  config.host.cuda = {
    use,
    gpu: gpu !== undefined,
    cupti: gpu?.cupti !== undefined,
    tool: options.cudaSanitizer,
  };
  return gpu && probe ? holdGpu(options, probe, gpu) : () => undefined;
}
