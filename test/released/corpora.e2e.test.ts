// Stored corpora are used whole. The runs are on fixed builds, where no crash cuts them short.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { entryOf } from '../support/cli.js';
import { openProject, runProject } from './support/project.js';
import { PROJECTS, STORED, readJson } from './support/stored.js';

interface Entry {
  key: string;
  programs: unknown[];
  learned: unknown;
}

function entriesIn(cwd: string): Entry[] {
  const files = readdirSync(join(cwd, 'corpus'), { recursive: true, encoding: 'utf8' });
  return files
    .filter((file) => file.endsWith('.json'))
    .flatMap((file) => readJson(cwd, 'corpus', file).entries);
}

const snapshotsIn = (cwd: string) => readdirSync(join(cwd, 'corpus'), { recursive: true });

const WITH_CORPUS = PROJECTS.filter((name) => existsSync(join(STORED, 'projects', name, 'corpus')));

test.each(WITH_CORPUS)(
  'a run takes in the corpus of %s, and saves each of its programs again',
  async (name) => {
    const project = openProject(name, 'fixed');
    const stored = entriesIn(project.cwd);
    const [folder, snapshot] = snapshotsIn(project.cwd);
    const { status, report } = await runProject(project, 100, ['--corpus', 'corpus']);
    expect([status, report.notes.filter(({ kind }) => kind === 'corpus')]).toEqual([0, []]);

    // Only a snapshot that was read is replaced.
    expect(snapshotsIn(project.cwd)).toContain(folder);
    expect(snapshotsIn(project.cwd)).not.toContain(snapshot);
    const saved = entriesIn(project.cwd);
    for (const { key, programs } of stored)
      expect(saved.find((entry) => entry.key === key)?.programs, key).toEqual(
        expect.arrayContaining(programs),
      );
  },
);

test('its programs are run: they alone know the passphrase', async () => {
  const project = openProject('configured', 'fixed');
  for (const file of ['binding-fuzz.config.mjs', 'binding-fuzz.baseline.json'])
    rmSync(join(project.cwd, file));
  const { report } = await runProject(project, 300, ['--corpus', 'corpus']);
  for (const name of ['unlock', 'loadProfile', 'sign'])
    expect(entryOf(report, name).status, name).toBe('passed');
});
