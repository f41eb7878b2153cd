// The run's notes: what is worth a look, but is no proven fault.
import type { ModuleSet } from '../../program/program.js';
import { printExcerpt, printScript } from '../../program/script.js';
import type { NoteDraft } from '../../protocol/note-draft.js';
import type { Evidence, Note } from '../../report/report.js';
import { shortHash } from '../../support/short-hash.js';

const MOST_NOTES = 500;

export interface FiledNote {
  note: Note;
  evidence?: Evidence;
  /** Of the crash that it is about. */
  site?: string;
}

export class Notes {
  private readonly filed = new Map<string, FiledNote>();

  get all(): FiledNote[] {
    return [...this.filed.values()];
  }

  /** False if it is there already, or there are too many. A draft with a program needs its `moduleSet`. */
  add({ kind, entry, message, program, output, site }: NoteDraft, moduleSet?: ModuleSet): boolean {
    const id = shortHash(kind, entry, program ? message.replace(/0x\w+|\d+/g, '') : message);
    if (this.filed.has(id) || this.filed.size >= MOST_NOTES) return false;
    const evidence = program &&
      moduleSet && {
        script: printScript(program, moduleSet),
        excerpt: printExcerpt(program),
        output: output ?? '',
      };
    this.filed.set(id, {
      note: { id, kind, function: entry, message, ...(evidence && { repro: `notes/${id}/repro.cjs` }) },
      evidence,
      site,
    });
    return true;
  }

  remove(isOutdated: (filed: FiledNote) => boolean): void {
    for (const [id, filed] of this.filed) if (isOutdated(filed)) this.filed.delete(id);
  }
}
