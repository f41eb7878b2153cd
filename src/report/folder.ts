import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { makeFolder } from '../support/make-folder.js';
import { UsageError } from '../support/usage-error.js';
import { inspect, remove, removeTemporaries, setAside, writeAtomically } from './folder-files.js';
import { keepOutOfGit } from './folder-ignore.js';
import { FORMATS, isFinalPath, isReportPath } from './formats.js';
import { hashOf } from './hash.js';
import { MANIFEST, parseManifest, printManifest, type Manifest } from './manifest.js';
import type { OutputFile } from './output-file.js';
import { FORMAT_VERSION, type Results } from './report.js';
import { openSources } from './sources.js';

export interface OutputFolder {
  /**
   * Makes the folder show these results. Only what changed since the last call is written.
   * report.html, junit.xml, report.sarif and coverage.lcov are written only when `final`, and removed otherwise.
   */
  write(results: Results, options?: { final?: boolean }): void;
}

/** Checks that a report can be written. An earlier report stays as it is until the first `write`. */
export function openOutputFolder(dir: string): OutputFolder {
  const root = resolve(dir);
  const manifest = asUsageError(root, () => prepare(root));
  /** What this run has put on disk. */
  const written = new Map<string, { hash: string; inputs?: unknown[] }>();

  const isIntact = (path: string) => manifest.get(path)?.includes(hashOf(fs.readFileSync(join(root, path))));
  const saveManifest = () => writeAtomically(root, MANIFEST, printManifest(manifest));

  function isCurrent({ path, inputs }: OutputFile): boolean {
    const before = written.get(path)?.inputs;
    return !!inputs && before?.length === inputs.length && inputs.every((input, at) => input === before[at]);
  }

  /** Before report.json changes, so that not even a kill leaves them beside a newer one. */
  function dropFinalFiles(): void {
    const paths = [...manifest.keys()].filter(isFinalPath);
    for (const path of paths) {
      if (inspect(root, path).exists) (isIntact(path) ? remove : setAside)(root, path);
      written.delete(path);
      manifest.delete(path);
    }
    if (paths.length > 0) saveManifest();
  }

  function write(results: Results, final: boolean): void {
    // Someone removed the folder under a running campaign.
    if (!fs.existsSync(join(root, MANIFEST))) {
      written.clear();
      makeFolder(root);
      keepOutOfGit(root);
    }
    dropFinalFiles();
    const sources = openSources(results.report.target.path);
    const files = FORMATS.filter((format) => final || !format.final)
      .flatMap((format) => format.files(results, sources))
      .filter(({ path, optional }) => !optional || manifest.has(path) || !isTaken(root, path));
    const changes = [];
    for (const file of files.filter((file) => !isCurrent(file))) {
      const { path, inputs } = file;
      if (!isReportPath(path)) throw new Error(`${path} is no path of a report.`);
      const content = file.render();
      const hash = hashOf(content);
      if (written.get(path)?.hash === hash) written.set(path, { hash, inputs });
      else
        changes.push({ path, inputs, content, hash, edited: claim(root, path, manifest) && !isIntact(path) });
    }

    // The manifest goes first and lists both contents, so that a kill at any point leaves every file ours.
    for (const { path, hash } of changes) manifest.set(path, [...(manifest.get(path) ?? []), hash]);
    if (changes.length > 0) saveManifest();
    for (const { path, inputs, content, hash, edited } of changes) {
      if (edited) setAside(root, path);
      writeAtomically(root, path, content);
      written.set(path, { hash, inputs });
      manifest.set(path, [hash]);
    }

    // Last, since the report.json that was just replaced referred to them.
    const wanted = new Set(files.map(({ path }) => path));
    const stale = [...manifest.keys()].filter((path) => !wanted.has(path));
    for (const path of stale) {
      const { exists } = inspect(root, path);
      written.delete(path);
      // An edited file stays, and stays listed, so that a later run that needs its name sets it aside.
      if (exists && !isIntact(path)) continue;
      if (exists) remove(root, path);
      manifest.delete(path);
    }
    if (stale.length > 0) saveManifest();
  }

  return { write: (results, { final = false } = {}) => asUsageError(root, () => write(results, final)) };
}

function prepare(root: string): Manifest {
  makeFolder(root);
  removeTemporaries(root);
  const { exists, obstacle } = inspect(root, MANIFEST);
  const manifest = exists
    ? parseManifest(fs.readFileSync(join(root, MANIFEST), 'utf8'))
    : (new Map() as Manifest);
  if (!manifest || obstacle) throw inTheWay(root, MANIFEST);
  // What every run needs is refused now, not after the search.
  for (const path of ['report.json', 'report.md', 'report.html', 'junit.xml', 'report.sarif'])
    claim(root, path, manifest);
  refuseNewer(join(root, 'report.json'));
  for (const folder of ['findings', 'functions', 'notes']) {
    if (inspect(root, `${folder}/any`).obstacle === folder) throw inTheWay(root, folder);
  }
  // Only a write shows that the folder is writable: permission bits say nothing to root, or of a full disk.
  writeAtomically(root, MANIFEST, printManifest(manifest));
  keepOutOfGit(root);
  return manifest;
}

/** This release could not write again what a later one has stored. */
function refuseNewer(file: string): void {
  const head = fs.existsSync(file) ? fs.readFileSync(file, 'latin1').slice(0, 100) : '';
  const version = Number(/"formatVersion": *(\d+)/.exec(head)?.[1]);
  if (version > FORMAT_VERSION)
    throw new UsageError(
      `${file} has formatVersion ${version}, from a newer binding-fuzz. Upgrade, or choose another folder with --out.`,
    );
}

function isTaken(root: string, path: string): boolean {
  const { exists, obstacle } = inspect(root, path);
  return exists || obstacle !== undefined;
}

/** Throws unless the name is free or ours. Says whether a file has it. */
function claim(root: string, path: string, manifest: Manifest): boolean {
  const { exists, obstacle } = inspect(root, path);
  if (obstacle !== undefined || (exists && !manifest.has(path))) throw inTheWay(root, obstacle ?? path);
  return exists;
}

function inTheWay(root: string, path: string): UsageError {
  return new UsageError(
    `${join(root, path)} is in the way of the report, and binding-fuzz did not write it. ` +
      'Move it, or choose another folder with --out.',
  );
}

function asUsageError<Result>(root: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    const message = `Cannot write the report to ${root} (${error.message}). Choose another folder with --out.`;
    throw new UsageError(message, { cause: error });
  }
}
