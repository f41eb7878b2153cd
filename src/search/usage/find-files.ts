// Finds the files in which a package shows how it is used.
import { basename, join } from 'node:path';
import { MANIFEST, parseManifest } from '../../report/manifest.js';
import { entriesOf, isReadable, relativePath, statOf, textOrNothing } from '../../support/files.js';
import { GitIgnore } from '../../target/git-ignore.js';

const MOST = { folders: 400, ofSort: 300, bytes: 512 * 1024 };

/** Other people's code, and what a build leaves. */
const NOT_OWN = /^(\..*|node_modules|deps|vendor|third[_-]?party|build|target|coverage|bench(marks?)?)$/;
const SCRIPT = /(?<!\.d)\.[cm]?[jt]s$/;
const IN_TESTS = /(^|\/)(tests?|__tests?__|specs?)\/|(^|[/._-])(test|spec)\.\w+$/;
const IN_EXAMPLES = /(^|\/)(examples?|demos?|samples?)(\/|\.\w+$)/;
/** What tests load for themselves. */
const IN_SUPPORT = /(^|\/)(_*fixtures?_*|helpers?|support|utils?|data|assets)\//;
const HISTORY = /^(change|history|news|releases?\b|licen[sc]e|contributing|code.of.conduct|security)/i;
const NOT_DATA = /\.(md|map|snap|node|so|c|cc|cpp|h|gyp|lock)$|(^|\/)(package|tsconfig)\.json$/;

export type UsageFiles = Record<'docs' | 'examples' | 'tests' | 'data', string[]>;

function sortOf(path: string): keyof UsageFiles | undefined {
  const [isTest, isExample] = [IN_TESTS.test(path), IN_EXAMPLES.test(path)];
  if (/\.(md|markdown)$/i.test(path)) return isTest || HISTORY.test(basename(path)) ? undefined : 'docs';
  if (!SCRIPT.test(path))
    return (isTest || isExample || /(^|\/)fixtures\//.test(path)) && !NOT_DATA.test(path)
      ? 'data'
      : undefined;
  return IN_SUPPORT.test(path) ? undefined : isTest ? 'tests' : isExample ? 'examples' : undefined;
}

/** The names in the folder that hold a report of ours, which speaks of every entry and is no part of the package. */
function reportNamesIn(folder: string): Set<string> {
  const paths = parseManifest(textOrNothing(join(folder, MANIFEST)))?.keys() ?? [];
  return new Set(Array.from(paths, (path) => path.replace(/\/.*/, '')));
}

/**
 * Absolute paths, the nearest to the root first. What is hidden or ignored by git may be private, and is left out.
 * Links are not followed, since they may lead to such a file, or out of the package.
 */
export function findUsageFiles(root: string): UsageFiles {
  const found: UsageFiles = { docs: [], examples: [], tests: [], data: [] };
  const git = new GitIgnore().enter(root);
  const folders = [root];
  for (const folder of folders) {
    const ours = reportNamesIn(folder);
    for (const entry of entriesOf(folder).sort((one, other) => (one.name < other.name ? -1 : 1))) {
      if (ours.has(entry.name)) continue;
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !NOT_OWN.test(entry.name) && folders.length < MOST.folders)
        folders.push(path);
      const sort =
        entry.isFile() && !entry.name.startsWith('.') ? sortOf(relativePath(root, path)) : undefined;
      const size = sort && !git.ignores(path) && isReadable(path) && statOf(path)?.size;
      if (sort && size && size <= MOST.bytes && found[sort].length < MOST.ofSort) found[sort].push(path);
    }
  }
  return found;
}
