import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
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
