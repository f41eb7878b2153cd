/** What a child is told. Plain JSON. */
export type CudaSettings =
  { gpu: false; use: CudaUse } | { gpu: true; cupti?: string; memoryBytes: number; sanitizerLog?: string };

/** How a target gets to CUDA: it is linked to the `driver`, has the `runtime`, or opens the driver by name. */
export type CudaUse = 'driver' | 'runtime' | 'dlopen';
