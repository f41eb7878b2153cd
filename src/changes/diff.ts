// The lines that differ from a commit of git.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { UsageError } from '../support/usage-error.js';

export interface Hunk {
  /** Numbers in today's file. For a deletion, none. */
  lines: number[];
  /** The first of those lines, or the one that follows a deletion. */
  start: number;
  /** What was added and what was removed. */
  texts: string[];
}

export interface ChangedFile {
  /** From the repository's root. */
  name: string;
  path: string;
  hunks: Hunk[];
}

export interface Diff {
  commit: string;
  files: ChangedFile[];
}

const MOST_DIFF_BYTES = 64 * 2 ** 20;

function git(folder: string, ...args: string[]) {
  const { status, stdout, stderr, error } = spawnSync('git', ['-c', 'core.quotePath=false', ...args], {
    cwd: folder,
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
        texts: hunk.split('\n').flatMap((line, at) => (at > 0 && /^[-+]/.test(line) ? line.slice(1) : [])),
      };
    });
    return { name, path: join(root, name), hunks: parsed };
  });
}

/** The working tree against `ref`, or against where the two parted if `ref` has moved on. */
export function diffSince(ref: string, folder: string): Diff {
  const { output: root, complaint } = git(folder, 'rev-parse', '--show-toplevel');
  if (root === undefined)
    throw new UsageError(`--since needs the target to lie in a git repository: ${complaint}`);
  const named = git(root, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`).output;
  if (named === undefined)
    throw new UsageError(
      `--since ${ref} names no commit in ${root}. A shallow clone lacks older ones: in GitHub Actions, set fetch-depth.`,
    );
  const commit = git(root, 'merge-base', named, 'HEAD').output ?? named;
  const plainly = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];
  const shape = ['--unified=0', '--inter-hunk-context=0', '--ignore-space-at-eol', '--submodule=diff'];
  const diff = git(root, 'diff', ...plainly, ...shape, commit, '--');
  if (diff.output === undefined)
    throw new UsageError(`--since could not get the change from git: ${diff.complaint}`);
  return { commit, files: parseDiff(diff.output, root) };
}
