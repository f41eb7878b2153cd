// Tells the strings that are paths, since a program must bring its files with it.
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute } from 'node:path';
import type { Value } from '../../program/value.js';

/** Of a buffer, a string or a file. A longer one is cut, so that its program still fits the corpus. */
export const MOST_RECORDED_BYTES = 24 * 1024;

const LOOKS_LIKE_FILE = /^[^\0\n<>{}*?:]{1,500}$/;

function statOf(path: string) {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function startOf(path: string): string | undefined {
  try {
    const bytes = Buffer.alloc(MOST_RECORDED_BYTES);
    const descriptor = openSync(path, 'r');
    const length = readSync(descriptor, bytes);
    closeSync(descriptor);
    return bytes.toString('hex', 0, length);
  } catch {
    return undefined;
  }
}

/** It names a file or folder that the call may be about to make. */
export const isNewPath = (text: string): boolean =>
  LOOKS_LIKE_FILE.test(text) && isAbsolute(text) && dirname(text) !== '/' && !statOf(text);

export class Paths {
  private readonly known = new Map<string, Value>();

  /** A file counts as it was when it was first named. What calls write to it later, they will write again. */
  describe(text: string): Value | undefined {
    if (!LOOKS_LIKE_FILE.test(text) || !/[./]/.test(text)) return undefined;
    const known = this.known.get(text);
    if (known) return known;
    const stats = statOf(text);
    const isFolder = stats?.isDirectory() && isAbsolute(text) && text !== '/';
    if (!stats?.isFile() && !isFolder && !(isNewPath(text) && statOf(dirname(text)))) return undefined;
    const name = `${this.known.size}-${basename(text)
      .replace(/[^\w.-]/g, '_')
      .slice(-40)}`;
    const content = stats?.isFile() ? startOf(text) : undefined;
    const value: Value = { kind: 'path', name, ...(content !== undefined && { content }) };
    this.known.set(text, value);
    return value;
  }
}
