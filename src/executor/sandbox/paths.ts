import { homedir, tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { entriesOf, realPaths } from '../../support/files.js';

/** The path itself, then each folder above it. */
export function ancestry(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...ancestry(parent)];
}

/** Drops what lies beneath another of the paths: each rule costs time whenever a child is confined. */
export function outermost(paths: string[]): string[] {
  const all = new Set(paths);
  return [...all]
    .filter(
      (path) =>
        !ancestry(path)
          .slice(1)
          .some((above) => all.has(above)),
    )
    .sort();
}

/** Folders that hold far more than one project, and are never opened whole unless the user names them. */
export function crowdedFolders(): Set<string> {
  const homes = entriesOf('/home').map(({ name }) => `/home/${name}`);
  const crowded = [homedir(), tmpdir(), ...homes, '/root', '/tmp', '/var/tmp', '/dev/shm', '/etc', '/run'];
  return new Set(crowded.flatMap(realPaths).flatMap(ancestry));
}
