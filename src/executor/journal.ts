// The supervisor's side of an executor's journal.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import type { Job, Launch } from '../protocol/jobs.js';
import { HEAD_WORDS, JOB, JOURNAL_BYTES, WORD, type Region } from '../protocol/journal-layout.js';

/** Opens a file that children will map: in memory where that is allowed, so that no write to it reaches a disk. */
export function inSharedMemory<Opened>(fallbackFolder: string, open: (path: string) => Opened): Opened {
  const name = `binding-fuzz-${randomUUID()}`;
  try {
    const opened = open(join('/dev/shm', name));
    fs.unlinkSync(join('/dev/shm', name));
    return opened;
  } catch {
    return open(join(fallbackFolder, name));
  }
}

export class Journal {
  readonly descriptor: number;

  constructor(fallbackFolder: string) {
    this.descriptor = inSharedMemory(fallbackFolder, (path) => fs.openSync(path, 'wx+', 0o600));
    fs.ftruncateSync(this.descriptor, JOURNAL_BYTES);
  }

  /** Wipes what the last child left. */
  order(order: Launch | Job): void {
    const text = Buffer.from(JSON.stringify(order));
    if (text.length > JOB.bytes) throw new Error(`A job of ${text.length} bytes does not fit the journal.`);
    const head = new Uint32Array(HEAD_WORDS);
    head[WORD.jobLength] = text.length;
    fs.writeSync(this.descriptor, text, 0, text.length, JOB.start);
    fs.writeSync(this.descriptor, head, 0, head.byteLength, 0);
  }

  head(words: number = HEAD_WORDS): Uint32Array {
    const head = new Uint32Array(words);
    fs.readSync(this.descriptor, head, 0, head.byteLength, 0);
    return head;
  }

  text({ start, bytes }: Region, length: number, encoding: BufferEncoding = 'utf8'): string {
    if (length === 0) return '';
    const content = Buffer.allocUnsafe(Math.min(length, bytes));
    return content.toString(encoding, 0, fs.readSync(this.descriptor, content, 0, content.length, start));
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }
}
