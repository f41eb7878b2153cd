// The programs of findings that are neither fixed nor accepted. A run replays them, so that none is lost by chance.
// Users cache them, so every later release must read what this one writes.
import fs from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { portableProgramSchema } from '../../program/schema.js';
import { writeAtomically } from '../../report/folder-files.js';
import { Secrets } from '../../executor/sandbox/secrets.js';
import { canonicalJson } from '../../support/canonical-json.js';
import { entriesOf } from '../../support/files.js';
import { shortHash } from '../../support/short-hash.js';
import { readStoredFile } from '../../support/stored-file.js';
import { UsageError } from '../../support/usage-error.js';
import { folderOfTarget, makeUnpublished, markOf, type CorpusTarget } from './target-folder.js';

const VERSION = 1;
/** A hash of its content, and its target's mark, which the first releases did not write. */
const FILE = /^([\da-f]+)(?:-([\da-f]+))?\.json$/;

const schema = z.object({
  formatVersion: z.literal(VERSION),
  /** The entry in which the program fails. */
  function: z.string(),
  kind: z.string(),
  runs: z.int().min(1).max(100),
  replay: portableProgramSchema,
});

export type OpenFinding = Omit<z.infer<typeof schema>, 'formatVersion'>;

/** Each has a file of its own, named for its content, so that runs can share the folder without a lock. */
export class OpenFindings {
  private readonly folder: string;
  private readonly mark: string;

  constructor(
    corpus: string,
    target: CorpusTarget,
    private readonly warn: (message: string) => void,
    private readonly secrets = new Secrets(),
  ) {
    this.folder = `${folderOfTarget(corpus, target)}-findings`;
    this.mark = markOf(corpus, target);
  }

  /**
   * By the name of their files. They include those of other targets of this name, which may be this one before it
   * moved. One that is newer or damaged is left out, and left as it is.
   */
  load(): Map<string, OpenFinding> {
    const fix = 'It is left out; delete it to be rid of this message.';
    const found = new Map<string, OpenFinding>();
    for (const { name } of entriesOf(this.folder).filter((entry) => FILE.test(entry.name))) {
      try {
        found.set(
          name,
          readStoredFile(join(this.folder, name), { name: 'finding', version: VERSION, schema, fix }),
        );
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        this.warn(error.message);
      }
    }
    return found;
  }

  /** Stores `open`, and then removes the other `settled` files, but none that may be another target's. */
  update(open: OpenFinding[], settled: string[]): void {
    const byHash = new Map(
      this.secrets.mask(open).map((finding) => [shortHash(canonicalJson(finding)), finding]),
    );
    try {
      if (open.length > 0 || fs.existsSync(this.folder)) makeUnpublished(this.folder);
      for (const [hash, finding] of byHash) {
        const text = `${JSON.stringify({ formatVersion: VERSION, ...finding })}\n`;
        writeAtomically(this.folder, `${hash}-${this.mark}.json`, text);
      }
      for (const name of settled) {
        const [, hash = '', mark] = FILE.exec(name) ?? [];
        // One without a mark goes only when it has been stored again with ours.
        const goes = mark === undefined ? byHash.has(hash) : mark === this.mark && !byHash.has(hash);
        if (goes) fs.rmSync(join(this.folder, name), { force: true });
      }
    } catch (error) {
      throw new UsageError(`Cannot keep the findings in ${this.folder} (${(error as Error).message}).`, {
        cause: error,
      });
    }
  }
}
