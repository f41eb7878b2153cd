/** What a child is told. Plain JSON. */
export type CudaSettings =
  | { gpu: false; use: CudaUse }
  | {
      gpu: true;
      cupti?: string;
      memoryBytes: number;
      sanitizerLog?: string;
      /** Each child makes a context ahead of its job. With CUPTI the others leave that to the addon, as Node would. */
      isOnCard?: boolean;
    };

/** How a target gets to CUDA: it is linked to the `driver`, has the `runtime`, or opens the driver by name. */
export type CudaUse = 'driver' | 'runtime' | 'dlopen';
