// Apart from the worker, so that the library's types do not need the optional packages.
export type WorkerEvent =
  | { type: 'waiting'; redis: string }
  | { type: 'joined'; campaign: string }
  | { type: 'left'; campaign: string; tasks: number }
  | { type: 'refused'; campaign: string; reason: string }
  | { type: 'problem'; message: string };

export interface WorkControl {
  onEvent?: (event: WorkerEvent) => void;
  /** Ends the work, once the tasks at hand are done. */
  signal?: AbortSignal;
}
