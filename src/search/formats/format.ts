/** A common format of input, with small valid documents that between them use its main constructs. */
export interface Format {
  /** For the name of a file that holds one. */
  extension: string;
  /** The first is the probe: it is plain enough for any reader of the format to accept. */
  samples: string[] | Buffer[];
}

/** One sample from each line. */
export const lines = (text: string): string[] => text.trim().split('\n');
