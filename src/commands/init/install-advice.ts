// Whether a fresh clone of the project could install binding-fuzz.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { isInside, relativePath } from '../../support/files.js';
import { peekManifest } from '../../target/manifest.js';
import { dependencyOf } from './build-plan.js';

const HOW =
  'Copy the tarball from `npm pack` into this repository, ' +
  'run `npm install --save-dev ./binding-fuzz-VERSION.tgz` and commit the tarball too.';
const GIT_URL = /^(git(\+(?!file)\w+)?:|git@|github:|gitlab:|bitbucket:|[\w-]+\/[\w.-]+(#|$))|\.git(#|$)/;
const FOR_GIT =
  'An install from a git URL has to build binding-fuzz. npm 12 needs `allow-git=root` in .npmrc and binding-fuzz in ' +
  '`allowScripts` for that, and pnpm 10 and later need it in `allowBuilds`. The tarball from `npm pack` needs neither.';

/** `folders` are those whose dependencies the workflow installs. Undefined if nothing is amiss. */
export function installAdvice(folders: string[], root: string): string | undefined {
  const sourceIn = (folder: string) => dependencyOf(peekManifest(folder), 'binding-fuzz');
  const holder = folders.find(sourceIn);
  if (holder === undefined) return `The workflow needs binding-fuzz among the dependencies. ${HOW}`;
  const source = sourceIn(holder)!;
  const local = /^(?:git\+file:\/\/|file:|link:|portal:|(?=[./]))(.*)/.exec(source)?.[1];
  if (local === undefined) return GIT_URL.test(source) ? FOR_GIT : undefined;
  const file = resolve(holder, local);
  if (!isInside(root, file))
    return `The workflow cannot install binding-fuzz from ${source}, outside the repository. ${HOW}`;
  const isTracked = spawnSync('git', ['ls-files', '--error-unmatch', '--', file], { cwd: root }).status === 0;
  return isTracked
    ? undefined
    : `The workflow installs binding-fuzz from ${relativePath(root, file)}, so commit that too, with \`git add --force\` if it is ignored.`;
}
