// Runs tests under another Node, with the probe as it is built now: one binary must serve every version.
// usage: node scripts/test-node.mjs VERSION [vitest arguments; default test/e2e]
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

const root = dirname(import.meta.dirname);
const [version, ...filters] = process.argv.slice(2);
if (!/^\d+(\.\d+){0,2}$/.test(version ?? '')) {
  console.error('usage: npm run test:node -- VERSION [vitest arguments]');
  process.exit(2);
}

function run(file, args, env = process.env) {
  const { status, error } = spawnSync(file, args, { cwd: root, env, stdio: 'inherit' });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

// The npm package `node` is only an install script that fetches this one.
const name = `node-${process.platform}-${process.arch}`;
const prefix = join(root, 'node_modules/.cache', `node-${version}`);
const node = join(prefix, 'node_modules', name, 'bin/node');
if (!existsSync(node)) {
  run('npm', ['install', '--prefix', prefix, '--no-save', '--ignore-scripts', `${name}@${version}`]);
}

const env = { ...process.env, PATH: [dirname(node), process.env.PATH].join(delimiter) };
run(node, ['--version']);
// The NAN fixtures are tied to one version of Node.
run(node, ['test/fixtures/build.mjs'], env);
run(node, ['node_modules/vitest/vitest.mjs', 'run', ...(filters.length > 0 ? filters : ['test/e2e'])], env);
