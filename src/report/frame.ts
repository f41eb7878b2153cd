export interface Frame {
  /** The file's name, with no folder. */
  module: string;
  offset: number;
  function: string | null;
  file: string | null;
  line: number | null;
}
