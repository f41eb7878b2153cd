import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { resolveOptions } from '../../src/config/resolve-options.js';
import { init } from '../../src/commands/init/init.js';
import { describeConfig } from '../../src/child/config-describe.js';
import { tempTree } from '../support/temp-tree.js';

const WORKFLOW = '.github/workflows/binding-fuzz.yml';
const read = (...path: string[]) => fs.readFileSync(join(...path), 'utf8');
const repository = (files = {}) => tempTree({ '.git/HEAD': '', 'package.json': {}, ...files });

describe('init', () => {
  test('writes a workflow with cache, artifact and SARIF, and warns of what that publishes', () => {
    const cwd = repository({ 'package-lock.json': {} });
    expect(init({ cwd }).advice.join()).toMatch(
      /Copy the tarball.*commit the tarball.*Warning: in a public repository/,
    );
    expect(read(cwd, WORKFLOW)).toMatch(
      /schedule[^]*npm ci[^]*cache\/restore[^]*cache\/save[^]*upload-artifact[^]*upload-sarif/,
    );
  });

  test('the quiet form has no artifact, and its config is one that a run reads', async () => {
    const cwd = repository({ "it's/a.node": '' });
    init({ cwd, quiet: true, target: join(cwd, "it's/a.node") });
    expect(read(cwd, WORKFLOW)).toContain(' --quiet');
    expect(read(cwd, WORKFLOW)).not.toContain('upload-artifact');
    expect(parse(read(cwd, WORKFLOW)).jobs['pull-request'].steps.at(-1)).toMatchObject({
      if: expect.stringContaining('failure()'),
      run: expect.stringMatching(/binding-fuzz --since .* --time 2m"$/m),
    });
    expect(read(cwd, 'binding-fuzz.config.mjs')).not.toContain(cwd);
    expect(await resolveOptions({}, describeConfig, cwd)).toMatchObject({
      quiet: true,
      target: join(cwd, "it's/a.node"),
    });
  });

  test('overwrites nothing, and adds no rival of a file that is there', () => {
    const cwd = repository({ 'binding-fuzz.config.json': 'mine', [WORKFLOW]: 'mine' });
    const { files, advice } = init({ cwd, quiet: true });
    expect(files.map(({ path, written }) => [read(path), written])).toEqual([
      ['mine', false],
      ['mine', false],
    ]);
    expect(fs.existsSync(join(cwd, 'binding-fuzz.config.mjs'))).toBe(false);
    expect(advice.at(-1)).toContain('Warning');
  });

  test("in a package of a larger repository, the workflow goes to the repository's root", () => {
    const root = repository({ 'pnpm-lock.yaml': '', 'packages/a/package.json': {} });
    init({ cwd: join(root, 'packages/a') });
    expect(read(root, WORKFLOW)).toMatch(
      /working-directory: "packages\/a"[^]*pnpm install[^]*"packages\/a\/binding-fuzz-report"/,
    );
  });
});

describe('the workflow', () => {
  function workflowOf(files: Record<string, string | object>, folder = '.') {
    const root = repository(files);
    const { advice } = init({ cwd: join(root, folder) });
    const { env, jobs } = parse(read(root, WORKFLOW));
    const commandsOf = ({ steps }) =>
      steps
        .filter(({ run }) => run)
        .map((step) =>
          [step['working-directory'], /.*binding-fuzz /.exec(step.run)?.[0] ?? step.run].join(' ').trim(),
        );
    expect(commandsOf(jobs['pull-request'])).toEqual(commandsOf(jobs.fuzz));
    return { env, jobs, advice: advice.join(' '), commands: commandsOf(jobs.fuzz) };
  }

  const GYP = "npm exec --call 'node-gyp rebuild'";

  test.each([
    ['binding.gyp', {}, [GYP]],
    ['binding.gyp', { scripts: { build: 'tsc' } }, [GYP, 'npm run build']],
    ['binding.gyp', { scripts: { install: 'node-gyp-build' } }, []],
    ['binding.gyp', { scripts: { install: 'prebuild-install || node-gyp rebuild' } }, []],
    ['binding.gyp', { scripts: { install: 'prebuild-install' } }, [GYP]],
    ['binding.gyp', { scripts: { build: 'npm run native', native: 'prebuildify' } }, ['npm run build']],
    ['binding.gyp', { dependencies: { '@mapbox/node-pre-gyp': '2' } }, ['npx --no -- node-pre-gyp rebuild']],
    ['binding.gyp', { scripts: { prebuild: 'prebuildify' } }, [GYP]],
    ['binding.gyp', { scripts: { prebuild: 'prebuildify', build: 'tsc' } }, ['npm run build']],
    ['binding.gyp', { scripts: { postinstall: 'node-gyp rebuild' } }, []],
    ['CMakeLists.txt', {}, ['npx --no -- cmake-js compile']],
    ['Cargo.toml', { napi: {} }, ['npx --no -- napi build --platform --release']],
  ])('builds a %s with %j from source', (file, manifest, build) => {
    const { env, commands } = workflowOf({ 'package.json': manifest, [file]: '', 'package-lock.json': {} });
    expect(commands).toEqual(['npm ci', ...build, 'npx --no -- binding-fuzz']);
    expect(env.npm_config_build_from_source).toBe('true');
  });

  test('runs an install script that the project has turned off', () => {
    const manifest = { scripts: { install: 'node-gyp-build' } };
    const { commands } = workflowOf({ 'package.json': manifest, '.npmrc': 'ignore-scripts = true\r\n' });
    expect(commands).toContain('npm run install');
  });

  test.each([
    [{ '.npmrc': 'ignore-scripts=true' }, { prebuild: 'prebuildify', build: 'tsc' }, GYP],
    [{ '.npmrc': 'ignore-scripts=true' }, { postinstall: 'node-gyp rebuild' }, 'npm run postinstall'],
    [{ 'yarn.lock': '__metadata:' }, { postbuild: 'prebuildify', build: 'tsc' }, GYP],
    [{ 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, { prebuild: 'prebuildify', build: 'tsc' }, GYP],
  ])('with %j, does not count on %j to run by itself', (files, scripts, command) => {
    expect(workflowOf({ 'package.json': { scripts }, 'binding.gyp': '', ...files }).commands).toContain(
      command,
    );
  });

  test.each([
    [{ 'pnpm-lock.yaml': "lockfileVersion: '9.0'" }, ['pnpm@10']],
    [{ 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, ['pnpm@8']],
    [{ 'pnpm-lock.yaml': '', 'node_modules/.modules.yaml': 'packageManager: pnpm@9.15.0' }, ['pnpm@9']],
    [{ 'pnpm-lock.yaml': '', 'node_modules/.modules.yaml': { packageManager: 'pnpm@11.2.0' } }, ['pnpm@11']],
    [{ 'pnpm-lock.yaml': '', 'package.json': { packageManager: 'pnpm@11.2.0' } }, []],
    [{ 'yarn.lock': '__metadata:\n  version: 6\n' }, ['yarn@3']],
  ])('with %j, pins %j', (files, pins) => {
    expect(workflowOf(files).commands.flatMap((command) => /--global (.*)/.exec(command)?.[1] ?? [])).toEqual(
      pins,
    );
  });

  test('installs where the lock file is, which may lie between the package and the root', () => {
    const files = { 'js/pnpm-lock.yaml': '', 'js/packages/a/package.json': {} };
    expect(workflowOf(files, 'js/packages/a').commands).toEqual([
      'js corepack enable',
      'js corepack install --global pnpm@10',
      'js pnpm install --frozen-lockfile',
      'pnpm exec binding-fuzz',
    ]);
  });

  test("has a modern Yarn make node_modules, and run the root's programs", () => {
    const files = {
      'yarn.lock': '__metadata:\n',
      'a/package.json': { scripts: { build: 'node-gyp rebuild' } },
    };
    const { env, commands } = workflowOf(files, 'a');
    expect(env.YARN_NODE_LINKER).toBe('node-modules');
    expect(commands.slice(-2)).toEqual(['yarn run build', 'yarn run --top-level binding-fuzz']);
  });

  test('fetches submodules only where there are some', () => {
    for (const job of Object.values(workflowOf({ '.gitmodules': '' }).jobs))
      expect(job.steps[0].with.submodules).toBe('recursive');
    expect(workflowOf({ '.gitmodules': '' }).jobs['pull-request'].steps[0].with['fetch-depth']).toBe(0);
    expect(workflowOf({}).jobs.fuzz.steps[0].with).not.toHaveProperty('submodules');
  });

  test("for a pull request, reads the night's corpus and writes nothing that lasts", () => {
    const { jobs } = workflowOf({});
    const restore = (job) => job.steps.find(({ id }) => id === 'corpus');
    expect(restore(jobs['pull-request'])).toEqual(restore(jobs.fuzz));
    expect(JSON.stringify(jobs['pull-request'])).not.toMatch(/secrets|: ?"write"|cache\/save|upload-sarif/);
  });

  test.each([
    ['file:../elsewhere/binding-fuzz.tgz', /outside the repository/],
    ['file:vendor/binding-fuzz.tgz', /vendor\/binding-fuzz.tgz, so commit that too/],
    ['git+https://example.invalid/binding-fuzz.git', /allow-git.*allowBuilds/],
    ['someone/binding-fuzz#main', /allow-git/],
    ['^0.2.0', /^Add .binding-fuzz-corpus/],
  ])('comes with advice that fits an install from %s', (source, advice) => {
    expect(workflowOf({ 'package.json': { devDependencies: { 'binding-fuzz': source } } }).advice).toMatch(
      advice,
    );
  });
});
