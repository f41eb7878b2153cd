// The building step of action.yml: the commands that `binding-fuzz init` would write for the target's package.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { planBuild } from '../../dist/commands/init/build-plan.js';
import { repositoryOf } from '../../dist/support/files.js';
import { enclosingPackage } from '../../dist/target/manifest.js';

const wanted = (process.env.INPUT_BUILD ?? 'false').toLowerCase();
if (wanted === 'false') process.exit(0);
const folder = enclosingPackage(resolve(process.env.INPUT_TARGET || '.'));
if (wanted !== 'true' || !folder) {
  const problem = wanted === 'true' ? 'the target lies in no package' : 'it must be true or false';
  console.error(`binding-fuzz: the input "build" cannot be followed: ${problem}.`);
  process.exit(2);
}

const plan = planBuild(folder, repositoryOf(folder), process.env);
const env = { ...process.env, ...plan.env };
const commands = [
  ...plan.install.map((command) => [command, plan.installFolder]),
  ...plan.build.map((command) => [command, folder]),
];
for (const [command, cwd] of commands) {
  console.log(`$ ${command}`);
  if (spawnSync('bash', ['-c', command], { cwd, env, stdio: 'inherit' }).status !== 0) process.exit(2);
}
