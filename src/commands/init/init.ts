import { existsSync, lstatSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { checkRecord } from '../../config/check.js';
import { isInside, relativePath, repositoryOf } from '../../support/files.js';
import { makeFolder } from '../../support/make-folder.js';
import { UsageError } from '../../support/usage-error.js';
import { isPackage } from '../../target/manifest.js';
import { planBuild } from './build-plan.js';
import { configText } from './config-template.js';
import { installAdvice } from './install-advice.js';
import { workflowText, type Project } from './workflow-template.js';

export interface InitOptions {
  /** Default: the package in `cwd`. */
  target?: string;
  /** For a public repository: the workflow publishes no scripts, messages or stacks. */
  quiet?: boolean;
  /** The project's folder. Default: the working folder. */
  cwd?: string;
}

export interface InitResult {
  /** A file that is not `written` was there already. */
  files: { path: string; written: boolean }[];
  advice: string[];
}

const PUBLIC_WARNING =
  "Warning: in a public repository, anyone can read the workflow's log and artifacts, which hold scripts that " +
  'crash your addon. For a form that publishes none, delete the workflow and run `binding-fuzz init --quiet`.';
const QUIET_NOTICE =
  'In a public repository, logs and artifacts would publish the crash scripts, so the quiet form has no artifact ' +
  'and logs no scripts. The nightly findings go to code scanning, which must be turned on.';

/** `rivals` are other names that do the same job. */
function create(path: string, rivals: string[], text: string): InitResult['files'][number] {
  try {
    const existing = [path, ...rivals].find((file) => lstatSync(file, { throwIfNoEntry: false }));
    if (existing) return { path: existing, written: false };
    makeFolder(dirname(path));
    writeFileSync(path, text, { flag: 'wx' });
    return { path, written: true };
  } catch (error) {
    throw new UsageError(`Cannot write ${path} (${(error as Error).message}).`, { cause: error });
  }
}

function describeProject(folder: string, quiet: boolean): Project {
  const root = repositoryOf(folder);
  const name = relativePath(root, folder);
  if (name.includes('${{')) throw new UsageError(`A workflow cannot name the folder ${name}. Rename it.`);
  return {
    quiet,
    root,
    folder,
    hasSubmodules: existsSync(join(root, '.gitmodules')),
    plan: planBuild(folder, root),
  };
}

/** Writes a config file in `cwd`, and a workflow in its repository. It overwrites nothing. */
export function init(options: InitOptions = {}): InitResult {
  checkRecord(options, 'Options', ['target', 'quiet', 'cwd']);
  const cwd = resolve(options.cwd ?? '.');
  const { target = '.', quiet = false } = options;
  const project = describeProject(cwd, quiet);
  const { root, plan } = project;
  // The runner has the repository at another path.
  const portable = isAbsolute(target) && isInside(root, target) ? `./${relativePath(cwd, target)}` : target;
  const config = (ending: string) => join(cwd, `binding-fuzz.config.${ending}`);
  const workflow = (ending: string) => join(root, '.github/workflows', `binding-fuzz.${ending}`);
  const files = [
    create(config('mjs'), ['js', 'cjs', 'json'].map(config), configText(portable, quiet)),
    create(workflow('yml'), [workflow('yaml')], workflowText(project)),
  ];
  const advice = [
    options.target === undefined && !isPackage(cwd)
      ? 'This folder has no package.json: set `target` in the config file.'
      : '',
    installAdvice([cwd, plan.installFolder], root) ?? '',
    'Add .binding-fuzz-corpus to .gitignore. Then run `npx binding-fuzz`, and ' +
      '`npx binding-fuzz accept binding-fuzz-report` for the findings that should not fail each night.',
    project.quiet && files[1]?.written ? QUIET_NOTICE : PUBLIC_WARNING,
  ];
  return { files, advice: advice.filter(Boolean) };
}
