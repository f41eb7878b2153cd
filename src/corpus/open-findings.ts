// The programs of findings that are neither fixed nor accepted. A run replays them, so that none is lost by chance.
// Users cache them, so every later release must read what this one writes.
import fs from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { portableProgramSchema } from '../program/schema.js';
import { writeAtomically } from '../report/folder-files.js';
import { canonicalJson } from '../support/canonical-json.js';
import { entriesOf } from '../support/files.js';
import { shortHash } from '../support/short-hash.js';
import { readStoredFile } from '../support/stored-file.js';
import { UsageError } from '../support/usage-error.js';
import { folderOfTarget } from './corpus.js';

const VERSION = 1;
const FILE = /^[\da-f]+\.json$/;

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

  constructor(
    corpus: string,
    targetName: string,
    private readonly warn: (message: string) => void,
  ) {
    this.folder = `${folderOfTarget(corpus, targetName)}-findings`;
  }

  /** By the name of their files. One that is newer or damaged is left out, and left as it is. */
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

  /** Stores `open`, and then removes those of the `settled` files that are not among them. */
  update(open: OpenFinding[], settled: string[]): void {
    const files = new Map(open.map((finding) => [`${shortHash(canonicalJson(finding))}.json`, finding]));
    try {
      for (const [name, finding] of files)
        writeAtomically(this.folder, name, `${JSON.stringify({ formatVersion: VERSION, ...finding })}\n`);
      for (const name of settled) if (!files.has(name)) fs.rmSync(join(this.folder, name), { force: true });
    } catch (error) {
      throw new UsageError(`Cannot keep the findings in ${this.folder} (${(error as Error).message}).`, {
        cause: error,
      });
    }
  }
}
