import { readFileSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { LONGEST_MUTANT } from '../../mutate/mutators/mutate-bytes.js';
import type { Value } from '../../program/value.js';
import { cannotRead, isFolder, isInside, relativePath } from '../../support/files.js';
import { UsageError } from '../../support/usage-error.js';
import { GitIgnore } from '../../target/git-ignore.js';

export interface Sample {
  /** Its path, starting with the folder as it was given. */
  name: string;
  bytes: Uint8Array;
}

const MOST_SAMPLES = 1000;
const MOST_BYTES = 8 * 2 ** 20;
const MOST_VISITED = 20_000;

/** The files beneath the folders, but for private ones, smallest first. `onLeftOut` is told of those past the limits. */
export function readSamples(folders: string[], onLeftOut: (message: string) => void = () => {}): Sample[] {
  const files = folders.flatMap((folder) => {
    if (!isFolder(folder)) throw new UsageError(`--samples ${folder}: there is no such folder.`);
    const found = withoutPrivate(filesBeneath(folder), folder, onLeftOut);
    if (found.some(({ size }) => size <= LONGEST_MUTANT)) return found;
    throw new UsageError(
      `--samples ${folder}: ${found.length ? 'all its files are larger than 64 KiB. Add smaller ones' : 'it holds no files'}.`,
    );
  });
  files.sort((left, right) => left.size - right.size || (left.name < right.name ? -1 : 1));
  let total = 0;
  const kept = files
    .slice(0, MOST_SAMPLES)
    .filter(({ size }) => size <= LONGEST_MUTANT && (total += size) <= MOST_BYTES);
  if (kept.length < files.length)
    onLeftOut(
      `${files.length - kept.length} of ${files.length} sample files are left out: ` +
        `the limits are 64 KiB each, ${MOST_SAMPLES} files and 8 MiB in all.`,
    );
  return kept.map(({ name }) => ({ name, bytes: reading(name, () => new Uint8Array(readFileSync(name))) }));
}

/** Whoever names a folder of nothing but ignored files means those. A link may not lead to a private file elsewhere. */
function withoutPrivate<File extends { name: string }>(
  files: File[],
  folder: string,
  onLeftOut: (message: string) => void,
): File[] {
  const root = realpathSync(folder);
  const git = new GitIgnore();
  const reals = new Map(files.map((file) => [file, realpathSync(file.name)]));
  const own = [...reals.values()].filter((real) => isInside(root, real));
  const areMeant = own.every((real) => git.ignores(real));
  const isPrivate = (real: string) =>
    /(^|\/)\.(?!\.\/)/.test(relativePath(root, real)) ||
    (git.ignores(real) && !(areMeant && isInside(root, real)));
  const kept = files.filter((file) => !isPrivate(reals.get(file)!));
  if (kept.length < files.length)
    onLeftOut(
      `${files.length - kept.length} of the files in ${folder} are left out: ` +
        'git ignores them, or they are links to hidden or ignored files.',
    );
  return kept;
}

function filesBeneath(root: string): { name: string; size: number }[] {
  const files = [];
  const seen = new Set<string>();
  const paths = [root];
  for (const name of paths) {
    if (paths.length > MOST_VISITED)
      throw new UsageError(`--samples ${root}: it holds over ${MOST_VISITED} files. Name a smaller folder.`);
    const stats = reading(name, () => statSync(name, { throwIfNoEntry: false }));
    if (stats?.isFile()) files.push({ name, size: stats.size });
    // Links may form a loop.
    if (!stats?.isDirectory() || seen.has(realpathSync(name))) continue;
    seen.add(realpathSync(name));
    for (const entry of reading(name, () => readdirSync(name)).sort())
      if (!entry.startsWith('.')) paths.push(join(name, entry));
  }
  return files;
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw cannotRead(path, error);
  }
}

/** A file's content as bytes, and as text too where it is that. */
function valuesOfFile(bytes: Uint8Array): Value[] {
  const content = Buffer.from(bytes);
  const text = content.toString();
  const asText: Value[] =
    text.includes('\ufffd') || text.includes('\0') ? [] : [{ kind: 'string', value: text }];
  return [
    { kind: 'bytes', view: 'Buffer', length: content.length, fill: content.toString('hex') },
    ...asText,
  ];
}

export const sampleValues = (folders: string[], warn: (message: string) => void): Value[] =>
  readSamples(folders, warn).flatMap(({ bytes }) => valuesOfFile(bytes));

/** Of up to `most` of the files: the smallest of each extension first, so that each format is there. */
export function smallFileValues(files: string[], most: number, mostBytes: number): Value[] {
  const counts = new Map<string, number>();
  const contents = files.flatMap((file) => {
    try {
      return statSync(file).size <= mostBytes ? { format: extname(file), bytes: readFileSync(file) } : [];
    } catch {
      // Nobody asked for this file, so it is no error.
      return [];
    }
  });
  return contents
    .sort((one, other) => one.bytes.length - other.bytes.length)
    .map(({ format, bytes }) => ({
      bytes,
      rank: counts.set(format, (counts.get(format) ?? 0) + 1).get(format)!,
    }))
    .sort((one, other) => one.rank - other.rank)
    .slice(0, most)
    .flatMap(({ bytes }) => valuesOfFile(bytes));
}
