import type { Probe } from '../../../protocol/probe.js';
import type { Launch } from '../../../protocol/jobs.js';
import { cudaProbeOf } from './probe.js';

/** Makes `--gpu-memory` hold in this process. It must come before the target loads, and is for every child. */
export function limitDeviceMemory(
  { probe, launch }: { probe: Probe | undefined; launch: Launch },
  redZones = false,
): void {
  if (!probe || !launch.cuda?.gpu) return;
  const { memoryBytes, cupti } = launch.cuda;
  const cuda = cudaProbeOf({ probe });
  cuda.cudaLimit(memoryBytes, redZones);
  if (cupti !== undefined && !cuda.cudaObserve(cupti))
    throw new Error(`CUPTI (${cupti}) does not start in a child, so --gpu-memory would not hold`);
  cuda.cudaAllowForStart();
}
