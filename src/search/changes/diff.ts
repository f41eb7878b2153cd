// The lines that differ from a commit of git.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../support/usage-error.js';

export interface Hunk {
  /** Numbers in today's file. For a deletion, none. */
  lines: number[];
  /** The first of those lines, or the one that follows a deletion. */
  start: number;
  /** The lines that it replaced. */
  removed: string[];
}

export interface ChangedFile {
  /** From the repository's root. */
  name: string;
  path: string;
  hunks: Hunk[];
}

export interface Diff {
  root: string;
  commit: string;
  files: ChangedFile[];
  /** Submodules that have changed in a way that this clone cannot tell. */
  unknown: string[];
}

const MOST_DIFF_BYTES = 64 * 2 ** 20;
/** These would override our options, or point a submodule's git at another repository. */
const UNSET = {
  GIT_DIFF_OPTS: undefined,
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
};
const PLAINLY = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];
const SHAPE = ['--unified=0', '--inter-hunk-context=0', '--ignore-space-at-eol'];
const SUBMODULES = ['--submodule=short', '--ignore-submodules=untracked'];

function git(folder: string, ...args: string[]) {
  const { status, stdout, stderr, error } = spawnSync('git', ['-c', 'core.quotePath=false', ...args], {
    cwd: folder,
    env: { ...process.env, ...UNSET },
    encoding: 'utf8',
    maxBuffer: MOST_DIFF_BYTES,
  });
  if (error) throw new UsageError(`--since could not get the change from git: ${error.message}.`);
  return { output: status === 0 ? stdout.replace(/\n$/, '') : undefined, complaint: stderr.trim() };
}

/** Git quotes a name with a tab or a quote in it as C does, and ends one with a space in a tab. */
const unquoted = (name: string) =>
  name.startsWith('"') ? name.slice(1, -1).replace(/\\t/g, '\t').replace(/\\(.)/g, '$1') : name;

function parseDiff(text: string, root: string): ChangedFile[] {
  return text.split(/^diff --git .*\n/m).flatMap((part) => {
    const [head = '', ...hunks] = part.split(/^@@ /m);
    const name = unquoted(/^\+\+\+ (.*?)\t?$/m.exec(head)?.[1] ?? '/dev/null').replace(/^b\//, '');
    if (name === '/dev/null') return [];
    const parsed = hunks.map((hunk): Hunk => {
      const [, first = '0', count = '1'] = /\+(\d+)(?:,(\d+))?/.exec(hunk) ?? [];
      return {
        lines: Array.from({ length: Number(count) }, (_, at) => Number(first) + at),
        start: Number(first) + Number(count === '0'),
        removed: hunk
          .split('\n')
          .flatMap((line, at) => (at > 0 && line.startsWith('-') ? line.slice(1) : [])),
      };
    });
    return { name, path: join(root, name), hunks: parsed };
  });
}

const commitNamed = (folder: string, ref: string) =>
  git(folder, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`).output;

/** Undefined if the submodule is not checked out, or lacks the commit. One that is new is compared with nothing. */
function formerState({ path, hunks }: ChangedFile): string | undefined {
  if (!existsSync(join(path, '.git'))) return undefined;
  const commit = /^Subproject commit (\w+)/.exec(hunks[0]?.removed[0] ?? '')?.[1];
  return commit ? commitNamed(path, commit) : git(path, 'hash-object', '-t', 'tree', '/dev/null').output;
}

/** Git's own diff of a submodule takes none of our options, and succeeds without the old commit. */
function changesIn(folder: string, former: string): Pick<Diff, 'files' | 'unknown'> {
  const { output, complaint } = git(folder, 'diff', ...PLAINLY, ...SHAPE, ...SUBMODULES, former, '--');
  if (output === undefined) throw new UsageError(`--since could not get the change from git: ${complaint}`);
  const parts = parseDiff(output, folder).map((file) => {
    if (!lstatSync(file.path, { throwIfNoEntry: false })?.isDirectory())
      return { files: [file], unknown: [] };
    const state = formerState(file);
    if (state === undefined) return { files: [], unknown: [file.name] };
    const { files, unknown } = changesIn(file.path, state);
    return {
      files: files.map((inner) => ({ ...inner, name: join(file.name, inner.name) })),
      unknown: unknown.map((name) => join(file.name, name)),
    };
  });
  return { files: parts.flatMap(({ files }) => files), unknown: parts.flatMap(({ unknown }) => unknown) };
}

/** The working tree against `ref`, or against where the two parted if `ref` has moved on. */
export function diffSince(ref: string, folder: string): Diff {
  const { output: root, complaint } = git(folder, 'rev-parse', '--show-toplevel');
  if (root === undefined)
    throw new UsageError(`--since needs the target to lie in a git repository: ${complaint}`);
  const named = commitNamed(root, ref);
  if (named === undefined)
    throw new UsageError(
      `--since ${ref} names no commit in ${root}. A shallow clone lacks older ones: in GitHub Actions, set fetch-depth.`,
    );
  const commit = git(root, 'merge-base', named, 'HEAD').output ?? named;
  return { root, commit, ...changesIn(root, commit) };
}

/** The tracked files that mention one of the ways to bind native code, from the root. */
export function bindingFiles(root: string): string[] {
  const found = git(root, 'grep', '--recurse-submodules', '-zIilE', 'napi|node_api|nan::|v8::|neon').output;
  return found?.split('\0').filter(Boolean) ?? [];
}
