// Runs the steps of the workflow that `init` writes, on a fresh clone of a project whose last commit broke it.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { compile } from '../target/coverage/addons.js';
import { ROOT } from '../support/fixtures.js';
import { git } from '../support/git.js';
import { scratch } from '../support/scratch.js';
import { LAYOUTS, LIBRARY, RELEASED_SOURCE, type Layout } from './layouts.js';

const MANAGERS = {
  npm: { lock: 'npm install --ignore-scripts', root: { workspaces: ['packages/*'] } },
  pnpm: { lock: 'pnpm install --ignore-scripts', root: { packageManager: 'pnpm@10.18.0' } },
  'unpinned pnpm': {
    lock: 'COREPACK_ENABLE_AUTO_PIN=0 corepack pnpm@10.18.0 install --ignore-scripts',
    root: {},
  },
  'Yarn 1': {
    lock: 'yarn install --ignore-scripts',
    root: { packageManager: 'yarn@1.22.22', workspaces: ['packages/*'] },
  },
  'Yarn 4': {
    lock: 'yarn install --mode=skip-build',
    root: { packageManager: 'yarn@4.9.2', workspaces: ['packages/*'] },
  },
};
const WORKFLOW = '.github/workflows/binding-fuzz.yml';

const tools = scratch();
const archives = new Map<string, Buffer>();
const server = createServer(({ url = '' }, response) => response.end(archives.get(url.split('/')[1])));
const hostFor = (tool: string) => `http://127.0.0.1:${(server.address() as AddressInfo).port}/${tool}/`;
let env: NodeJS.ProcessEnv, tarball: string, released: string;

async function shell(cwd: string, command: string, more = {}) {
  const options = { cwd, env: { ...env, ...more }, maxBuffer: 2 ** 26 };
  return promisify(execFile)('bash', ['-ec', command], options).catch((error) => {
    throw Object.assign(error, { message: `${error.message}\n${error.stdout}` });
  });
}

function write(folder: string, files: Record<string, string | Buffer | object>) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    fs.writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

async function archive(files: Record<string, Buffer | object>): Promise<Buffer> {
  const folder = scratch();
  write(folder, files);
  await shell(folder, `tar czf archive.tgz ${Object.keys(files).join(' ')}`);
  return fs.readFileSync(join(folder, 'archive.tgz'));
}

function commit(folder: string) {
  git(folder, 'add', '--all');
  git(folder, 'commit', '--message', 'A change');
}

beforeAll(async () => {
  env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|NODE_ENV|VITEST)/.test(name)),
  );
  const registry = (await shell(tools, 'npm config get registry')).stdout.trim().replace(/\/$/, '');
  Object.assign(env, {
    PATH: [
      join(tools, 'bin'),
      ...env.PATH!.split(delimiter).filter((folder) => !folder.includes('node_modules')),
    ].join(delimiter),
    npm_config_local_prefix: undefined,
    npm_config_nodedir: join(process.execPath, '../..'),
    npm_config_cache: join(tools, 'npm-cache'),
    COREPACK_HOME: join(tools, 'corepack'),
    COREPACK_NPM_REGISTRY: registry,
    COREPACK_INTEGRITY_KEYS: '0',
    // Yarn 1 would otherwise take an earlier tarball of the same name for this one.
    YARN_CACHE_FOLDER: join(tools, 'yarn-cache'),
    YARN_NPM_REGISTRY_SERVER: registry,
    YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
  });
  // Its shims then go beside it, and not among the machine's programs.
  await shell(tools, 'npm install --global --prefix . corepack@0.34 && corepack enable');
  await shell(ROOT, 'node scripts/prebuild.mjs');
  const packed = scratch();
  for (const name of [
    'package.json',
    ...JSON.parse(fs.readFileSync(join(ROOT, 'package.json'), 'utf8')).files,
  ])
    fs.cpSync(join(ROOT, name), join(packed, 'package', name), { recursive: true });
  await shell(packed, 'tar czf binding-fuzz.tgz package');
  tarball = join(packed, 'binding-fuzz.tgz');
  released = await compile(join(scratch(RELEASED_SOURCE), 'addon.c'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  env.npm_config_shares_binary_host_mirror = hostFor('node-pre-gyp');
});
afterAll(() => void server.close());

async function publish(name: string, { file, archive: inArchive, package: platform }: Layout['release']) {
  const binary = fs.readFileSync(released);
  if (inArchive) archives.set(name, await archive({ [inArchive]: binary }));
  if (!platform) return file.startsWith('prebuilds/') ? { [file]: binary } : {};
  const manifest = { name: platform, version: '1.0.0', main: file };
  return { 'released.tgz': await archive({ [`package/${file}`]: binary, 'package/package.json': manifest }) };
}

/** A fresh clone, and the package's folder in it. In a monorepo the C library is a submodule. */
async function cloneOf(tool: string, manager: keyof typeof MANAGERS, isMonorepo: boolean) {
  const layout = LAYOUTS[tool];
  const [origin, inner] = [scratch(), isMonorepo ? 'packages/shares' : '.'];
  const folder = join(origin, inner);
  const own = { name: 'shares', version: '1.0.0', main: 'index.js', ...layout.manifest(hostFor(tool)) };
  const { workspaces, ...settings } = MANAGERS[manager].root;
  const root = isMonorepo ? { name: 'root', private: true, workspaces } : own;
  const devDependencies = { ...root.devDependencies, 'binding-fuzz': 'file:vendor/binding-fuzz.tgz' };
  git(origin, 'init');
  write(folder, { ...layout.files, ...(await publish(tool, layout.release)), 'package.json': own });
  write(origin, {
    'package.json': { ...root, ...settings, devDependencies },
    'vendor/binding-fuzz.tgz': fs.readFileSync(tarball),
    '.gitignore': 'node_modules\nbuild\n.yarn\n.pnp.*\n',
    ...(manager.endsWith('pnpm') && isMonorepo && { 'pnpm-workspace.yaml': 'packages: [packages/*]\n' }),
  });
  if (isMonorepo) {
    const library = scratch(LIBRARY);
    git(library, 'init');
    commit(library);
    git(origin, 'submodule', 'add', library, `${inner}/library`);
  } else write(join(folder, 'library'), LIBRARY);
  await shell(origin, MANAGERS[manager].lock);
  await shell(folder, `node ${JSON.stringify(join(ROOT, 'dist/cli.js'))} init`);
  commit(origin);
  write(folder, { [layout.source]: String(layout.files[layout.source]).replace(/.*CHECK\n/, '') });
  commit(origin);

  const clone = scratch();
  git(clone, 'clone', origin, '.');
  return { clone, folder: join(clone, inner) };
}

/** Gives the status of the last step. The budgets are cut, and of the actions only the checkout is imitated. */
async function runJob(clone: string, name: string, more = {}): Promise<number> {
  const workflow = parse(fs.readFileSync(join(clone, WORKFLOW), 'utf8'));
  const { steps, defaults } = workflow.jobs[name];
  if (steps[0].with.submodules) git(clone, 'submodule', 'update', '--init');
  const variables = { ...workflow.env, GITHUB_OUTPUT: join(scratch(), 'output'), ...more };
  const run = (step) =>
    shell(
      join(clone, step['working-directory'] ?? defaults?.run['working-directory'] ?? '.'),
      step.run.replace(/--time \w+/, '--calls 400'),
      variables,
    );
  const commands = steps.filter((step) => step.run);
  for (const step of commands.slice(0, -1)) await run(step);
  return run(commands.at(-1)).then(
    () => 0,
    (error) => (error.code === 1 ? 1 : Promise.reject(error)),
  );
}

const reportIn = (folder: string) =>
  JSON.parse(fs.readFileSync(join(folder, 'binding-fuzz-report/report.json'), 'utf8'));

test.each([
  ['node-gyp', 'pnpm', false, 'fuzz'],
  ['prebuildify', 'Yarn 4', true, 'pull-request'],
  ['prebuild-install', 'npm', true, 'fuzz'],
  ['node-pre-gyp', 'Yarn 1', true, 'pull-request'],
  ['cmake-js', 'unpinned pnpm', true, 'pull-request'],
  ['napi-rs', 'npm', false, 'pull-request'],
] as const)(
  '%s under %s (monorepo: %s): the job %s finds the fault of the commit',
  async (tool, manager, isMonorepo, job) => {
    const { clone, folder } = await cloneOf(tool, manager, isMonorepo);
    await shell(clone, `${JSON.stringify(join(ROOT, 'node_modules/.bin/actionlint'))} ${WORKFLOW}`);
    expect(await runJob(clone, job)).toBe(1);
    const { findings, notes, change } = reportIn(folder);
    expect([findings.map((finding) => finding.function), notes]).toEqual([['share'], []]);
    if (job === 'pull-request') expect(change).toMatchObject({ mappedBy: 'lines', entries: ['share'] });
  },
);

test('with no compiler the job runs on the release, and warns of that', async () => {
  const { clone, folder } = await cloneOf('prebuild-install', 'npm', false);
  expect(
    await runJob(clone, 'fuzz', { npm_config_build_from_source: 'false', CC: 'false', CXX: 'false' }),
  ).toBe(0);
  expect(reportIn(folder).notes).toMatchObject([
    { kind: 'binary', message: expect.stringContaining('not built') },
  ]);
});

test('the action builds the commit too', async () => {
  const { clone, folder } = await cloneOf('node-pre-gyp', 'npm', false);
  const inputs = {
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_OUTPUT: join(scratch(), 'output'),
    INPUT_BUILD: 'true',
    INPUT_ARGS: '--calls=400',
  };
  const { runs } = parse(fs.readFileSync(join(ROOT, 'action.yml'), 'utf8'));
  const [, build, fuzz] = runs.steps.flatMap(({ run }) => run ?? []);
  await shell(clone, build, inputs);
  await expect(shell(clone, fuzz, inputs)).rejects.toMatchObject({ code: 1 });
  expect(reportIn(folder).findings).toMatchObject([{ function: 'share' }]);
});
