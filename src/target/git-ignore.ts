// What git ignores. The rules are read here, since git may be absent, or refuse a checkout that another user owns.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isFile, textOrNothing, upFrom } from '../support/files.js';
import { isPackage } from './manifest.js';

/** What holds for the entries of one folder. */
interface Scope {
  /** The nearest first, each with the folder that its patterns start from. */
  rules: { base: string; patterns: Ignore }[];
  repository?: string;
  /** The `base` of the rule that ignores the folder as a whole. */
  ignoredBy?: string;
}

const isRepository = (folder: string) => existsSync(join(folder, '.git'));

/** Empty where git gives no answer. */
function askGit(cwd: string, ...args: string[]): string {
  const options = { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 } as const;
  const { status, stdout } = spawnSync('git', ['-c', 'core.fsmonitor=', ...args], options);
  return status === 0 ? stdout.trimEnd() : '';
}

function rulesIn(base: string, file: string): Scope['rules'] {
  const text = isFile(file) ? textOrNothing(file) : '';
  const options = { ignorecase: false, allowRelativePaths: true };
  return text ? [{ base, patterns: ignore.default(options).add(text) }] : [];
}

/** Those of the clone and of its user, which are not committed. */
function personalRules(repository: string): Scope['rules'] {
  const isLinked = isFile(join(repository, '.git'));
  const files = [
    isLinked ? askGit(repository, 'rev-parse', '--git-path', 'info/exclude') : '.git/info/exclude',
    askGit(repository, 'config', '--path', 'core.excludesFile') ||
      join(process.env['XDG_CONFIG_HOME'] || join(homedir(), '.config'), 'git/ignore'),
  ];
  return files.flatMap((file) => rulesIn(repository, resolve(repository, file)));
}

function decide({ rules, ignoredBy }: Scope, path: string): string | undefined {
  if (ignoredBy !== undefined) return ignoredBy;
  for (const { base, patterns } of rules) {
    const { ignored, unignored } = patterns.test(path.slice(base.length).replace(/^\//, ''));
    if (ignored || unignored) return ignored ? base : undefined;
  }
  return undefined;
}

/** Paths are absolute and real. It remembers what it has read, so it is for one look at the disk. */
export class GitIgnore {
  private readonly scopes = new Map<string, Scope>();
  private readonly committed = new Map<string, Set<string>>();

  /** For a folder that the user has named. If it is ignored itself, only the rules within it count from now on. */
  enter(folder: string): this {
    if (this.scopeOf(folder).ignoredBy !== undefined) this.scopes.set(folder, this.open(folder));
    return this;
  }

  /** The folder whose rules ignore this file, or this folder if the path ends in a slash. */
  ignoredBy(path: string): string | undefined {
    const scope = this.scopeOf(dirname(path));
    const base = decide(scope, path);
    return base === undefined || this.isCommitted(scope, path) ? undefined : base;
  }

  ignores(path: string): boolean {
    return this.ignoredBy(path) !== undefined;
  }

  private isCommitted({ repository }: Scope, file: string): boolean {
    if (repository === undefined) return false;
    if (!this.committed.has(repository)) {
      const listed = askGit(repository, 'ls-files', '-z', '--cached', '--ignored', '--exclude-standard');
      this.committed.set(repository, new Set(listed.split('\0').map((name) => join(repository, name))));
    }
    return this.committed.get(repository)!.has(file);
  }

  private scopeOf(folder: string): Scope {
    const known = this.scopes.get(folder);
    if (known) return known;
    const parent = dirname(folder);
    // A copy of a project that lacks its .git still has its rules.
    const isWithin =
      parent !== folder &&
      (this.scopes.has(parent) || upFrom(parent).some((above) => isRepository(above) || isPackage(above)));
    const scope = this.open(folder, isWithin ? this.scopeOf(parent) : undefined);
    this.scopes.set(folder, scope);
    return scope;
  }

  private open(folder: string, outer: Scope = { rules: [] }): Scope {
    const ignoredBy = decide(outer, `${folder}/`);
    if (ignoredBy !== undefined) return { ...outer, ignoredBy };
    const own = rulesIn(folder, join(folder, '.gitignore'));
    return isRepository(folder)
      ? { rules: [...own, ...personalRules(folder)], repository: folder }
      : { ...outer, rules: [...own, ...outer.rules] };
  }
}
