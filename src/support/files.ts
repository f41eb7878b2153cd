import {
  accessSync,
  constants,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { UsageError } from './usage-error.js';

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}

export function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** With forward slashes on every system. */
export function relativePath(folder: string, file: string): string {
  return relative(folder, file).split(sep).join('/');
}

export function isInside(folder: string, file: string): boolean {
  const path = relativePath(folder, file);
  return path !== '..' && !path.startsWith('../') && !isAbsolute(path);
}

/** Reads UTF-8, or the UTF-16 that Windows tools write, without its byte-order mark. */
export function readText(file: string): string {
  const bytes = readFileSync(file);
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

/** For a file that only gives hints: one that cannot be read says nothing. */
export function textOrNothing(file: string): string {
  try {
    return readText(file);
  } catch {
    return '';
  }
}

export function encodingOf([first, second]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

export function cannotRead(file: string, error: unknown): UsageError {
  const { code, message } = error as NodeJS.ErrnoException;
  const fix = code === 'EACCES' ? ' Give this user permission to read it.' : '';
  return new UsageError(`Cannot read ${file}: ${message}.${fix}`);
}

/** For a file that the run needs: one that cannot be read is a UsageError. */
export function requiredText(file: string): string {
  try {
    return readText(file);
  } catch (error) {
    throw cannotRead(file, error);
  }
}

/** The path without symbolic links, or nothing if it cannot be reached. */
export function realPaths(path: string): string[] {
  try {
    return [realpathSync.native(path)];
  } catch {
    return [];
  }
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A path and the folders above it, nearest first. */
export function upFrom(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...upFrom(dirname(path))];
}

/** The root of the git repository that holds the folder, or else the folder itself. */
export const repositoryOf = (folder: string): string =>
  upFrom(folder).find((one) => existsSync(join(one, '.git'))) ?? folder;
