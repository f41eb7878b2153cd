import * as fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** The user's folder for what is built or compiled once. */
export function cacheRoot(): string {
  const configured = process.env['XDG_CACHE_HOME'] ?? '';
  const usual = join(isAbsolute(configured) ? configured : join(homedir(), '.cache'), 'binding-fuzz');
  // A container's user often has no home.
  const root = [usual, join(tmpdir(), `binding-fuzz-cache-${String(process.getuid?.())}`)].find(claim);
  if (root) return root;
  throw new Error(`the cache folder ${usual} cannot be written; set XDG_CACHE_HOME`);
}

/** Code is loaded from the folder, so nobody else may be able to write to it. */
function claim(folder: string): boolean {
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const status = fs.lstatSync(folder);
    return status.isDirectory() && status.uid === process.getuid?.() && (status.mode & 0o022) === 0;
  } catch {
    return false;
  }
}
