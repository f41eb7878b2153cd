import type { Program } from '../program/program.js';

/** Worth a look, but no proven fault. */
export interface NoteDraft {
  type: 'note';
  kind: string;
  entry: string | null;
  message: string;
  program?: Program;
  output?: string;
  /** Of the crash that it is about. */
  site?: string;
}

/** A note about the run, or about an entry, that no program shows. */
export const plainNote = (kind: string, message: string, entry: string | null = null): NoteDraft => ({
  type: 'note',
  kind,
  entry,
  message,
});
