import type { Probe } from '../../../protocol/probe.js';

export type HandleKind =
  | 'device-pointer'
  /** Pinned or managed memory, an array, or a physical allocation. */
  | 'memory'
  | 'stream'
  | 'event'
  | 'module'
  | 'library'
  | 'function'
  | 'graph'
  | 'graph-exec'
  | 'context'
  /** Of OpenGL, registered with CUDA. */
  | 'resource'
  /** Of NVRTC. */
  | 'program'
  /** PTX or a cubin. */
  | 'image';

export interface CudaFailure {
  status: number;
  /** One of the addon's exports was running on the thread where it failed. */
  inCall: boolean;
}

/** The functions of native/cuda/, where each is described. */
export interface CudaProbe {
  cudaStart(withContext: boolean): { name: string; library: string } | { failure: string };
  cudaObserve(cuptiPath: string): boolean;
  cudaLimit(bytes: number, redZones: boolean): void;
  cudaDescribeHostAccess(): void;
  cudaNameKernelInSamples(): void;
  cudaDescribeArguments(): void;
  cudaAllowForStart(): void;
  cudaMute(muted: boolean): void;
  cudaBeginBurst(): void;
  cudaHasContext(): boolean;
  cudaWait(programEnded: boolean): number;
  cudaReportSanitizer(): void;
  cudaHandle(value: bigint): HandleKind | undefined;

  cudaFailures(): CudaFailure[] | undefined;
  cudaForgive(): void;
  cudaReportIgnored(): void;

  cudaBlocks(since: number): { serial: number; refusals: number; kept: number };
  cudaReportLeak(runs: number): void;

  cudaWatchReach(hasRuntime: boolean): void;
  cudaReached(): boolean;
}

export const cudaProbeOf = ({ probe }: { probe: Probe }): Probe & CudaProbe => probe as Probe & CudaProbe;
