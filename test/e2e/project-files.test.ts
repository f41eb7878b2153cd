import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { fuzz } from '../support/cli.js';
import { addonPath, ROOT } from '../support/fixtures.js';
import { git } from '../support/git.js';
import { scratch } from '../support/scratch.js';

const project = (files: Record<string, string>) =>
  scratch({
    'package.json': '{ "name": "codec", "version": "1.0.0", "main": "a.node" }',
    'a.node': readFileSync(addonPath('codec')),
    ...files,
  });

test("npm publishes neither the report nor the corpus, git ignores the report, and both keep the user's files", async () => {
  const cwd = project({ 'out/mine.txt': '', 'kept/mine.txt': '', 'README.md': '```js\nadd(1, 2)\n```' });
  git(cwd, 'init');
  const { report } = await fuzz('.', 300, ['--out', 'out', '--corpus', 'kept'], { cwd });
  expect(report.findings).not.toEqual([]);
  expect(git(cwd, 'ls-files', '--others', '--exclude-standard', 'out')).toBe('out/mine.txt\n');

  writeFileSync(join(cwd, '.npmignore'), 'README.md');
  for (const files of [undefined, ['out', 'kept', '**/*.{json,cjs}']]) {
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ name: 'codec', version: '1.0.0', files }));
    const { stdout } = await promisify(execFile)('npm', ['pack', '--dry-run', '--json'], { cwd });
    expect(stdout.match(/(?<="path": ")(out|kept)\/[^"]*/g)).toEqual(['kept/mine.txt', 'out/mine.txt']);
  }
});

const CLI = join(ROOT, 'dist/cli.js');
/** Root reads everything. */
const USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

test.runIf(spawnSync(process.execPath, [CLI, '--version'], USER).status === 0)(
  'files and folders that only give hints may be unreadable',
  () => {
    const files = ['NOTES.md', 'examples/a.js', 'test/a.js', 'test/a.txt', 'lib/a.js', 'a.c', '.gitignore'];
    const folders = { docs: 0o000, samples: 0o444, src: 0o444 };
    const inFolders = Object.keys(folders).flatMap((name) =>
      ['a.md', 'a.c', 'a.js', 'b.node'].map((file) => `${name}/${file}`),
    );
    const all = [...files, ...inFolders, 'other.node', 'sub/package.json', 'binding.gyp'];
    const cwd = project(Object.fromEntries(all.map((file) => [file, 'text'])));
    for (const file of all) chmodSync(join(cwd, file), 0o000);
    for (const [name, mode] of Object.entries({ ...folders, '.': 0o777 })) chmodSync(join(cwd, name), mode);
    const args = [CLI, '.', '--calls=300', '--jobs=1', '--seed=1', '--without=workers', '--without=size'];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      ...USER,
      cwd,
      env: {},
      encoding: 'utf8',
    });
    for (const name of Object.keys(folders)) chmodSync(join(cwd, name), 0o755);
    expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
    expect(stdout).toContain('blockCount');
  },
);
