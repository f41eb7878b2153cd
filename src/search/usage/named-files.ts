import { join } from 'node:path';
import picomatch from 'picomatch';
import { entriesOf, isFile, isFolder, relativePath } from '../../support/files.js';
import { UsageError } from '../../support/usage-error.js';

const MOST_VISITED = 20_000;

function matching(pattern: string): string[] {
  if (isFile(pattern)) return [pattern];
  const glob = isFolder(pattern) ? '**/*.{js,cjs,mjs,ts,cts,mts}' : picomatch.scan(pattern).glob;
  const base = isFolder(pattern) ? pattern : picomatch.scan(pattern).base;
  const matches = glob === '' ? () => false : picomatch(glob);
  const files: string[] = [];
  const folders = [base];
  let visited = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      if (++visited > MOST_VISITED)
        throw new UsageError(
          `--examples ${pattern}: there are over ${MOST_VISITED} files to look at. Name a smaller folder.`,
        );
      const path = join(folder, entry.name);
      if (!entry.isDirectory())
        files.push(...(matches(relativePath(base, path)) && isFile(path) ? [path] : []));
      else if (glob.includes('/') && entry.name !== 'node_modules' && !entry.name.startsWith('.'))
        folders.push(path);
    }
  }
  return files.sort();
}

/** The scripts that the absolute patterns of `--examples` name. */
export function namedFiles(patterns: string[]): string[] {
  const files = patterns.flatMap((pattern) => {
    const found = matching(pattern);
    if (found.length === 0) throw new UsageError(`--examples ${pattern}: no file matches it.`);
    return found;
  });
  return [...new Set(files)];
}
