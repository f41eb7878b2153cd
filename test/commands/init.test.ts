import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resolveOptions } from '../../src/config/resolve-options.js';
import { init } from '../../src/commands/init/init.js';
import { describeConfig } from '../../src/child/config-describe.js';
import { ROOT } from '../support/fixtures.js';
import { tempTree } from '../support/temp-tree.js';

const WORKFLOW = '.github/workflows/binding-fuzz.yml';
const read = (...path: string[]) => fs.readFileSync(join(...path), 'utf8');
const repository = (files = {}) => tempTree({ '.git/HEAD': '', 'package.json': {}, ...files });

describe('init', () => {
  test('writes a workflow with cache, artifact and SARIF, and warns of what that publishes', () => {
    const cwd = repository({ 'package-lock.json': {} });
    expect(init({ cwd }).advice.join()).toMatch(
      /npm install --save-dev binding-fuzz.*Warning: in a public repository/,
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

test("actionlint passes all that init writes, and this repository's workflows", ({ skip }) => {
  if (spawnSync('actionlint', ['--version']).error) skip('actionlint is not installed');
  const generated = [false, true].flatMap((quiet) =>
    ['.', 'packages/a: b'].map((folder) => {
      const root = repository({ [`${folder}/package.json`]: {} });
      init({ cwd: join(root, folder), quiet });
      return join(root, WORKFLOW);
    }),
  );
  const own = ['workflows', 'examples'].flatMap((folder) =>
    fs.readdirSync(join(ROOT, '.github', folder)).map((name) => join('.github', folder, name)),
  );
  const { status, stdout } = spawnSync('actionlint', [...own, ...generated], { cwd: ROOT, encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

describe('the action', () => {
  function runStep(inputs: Record<string, string>) {
    const cwd = tempTree({
      'dist/cli.js': 'console.log(JSON.stringify(process.argv.slice(2))); process.exitCode = 1;',
    });
    const env = { PATH: process.env.PATH, GITHUB_ACTION_PATH: cwd, GITHUB_OUTPUT: 'output', ...inputs };
    const { status, stdout } = spawnSync('bash', [join(ROOT, '.github/scripts/action.sh')], {
      cwd,
      env,
      encoding: 'utf8',
    });
    return { status, args: stdout && JSON.parse(stdout), output: read(cwd, 'output') };
  }

  test('puts no expression into a script', () => {
    const scripts = read(ROOT, 'action.yml').match(/^ *run:.*/gm)!;
    expect(scripts).toHaveLength(2);
    for (const script of scripts) expect(script).not.toMatch(/\$\{\{|run: *[|>]/);
  });

  test('passes inputs on as they are, and the status back', () => {
    const text = 'a b $(echo c) "*"';
    expect(
      runStep({
        INPUT_TARGET: text,
        INPUT_OUT: text,
        INPUT_TIME: '',
        INPUT_QUIET: 'True',
        INPUT_ARGS: ` --skip=*\r\n\n--only\n${text}`,
      }),
    ).toEqual({
      status: 1,
      args: [`--out=${text}`, '--quiet', '--skip=*', '--only', text, '--', text],
      output: 'status=1\n',
    });
  });

  test('does not guess what an odd value of quiet means', () => {
    expect(runStep({ INPUT_QUIET: 'yes' })).toEqual({ status: 2, args: '', output: 'status=2\n' });
  });
});
