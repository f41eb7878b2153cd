// A program may name files of its project by their absolute paths. Stored, it must work in any checkout.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Program } from './program.js';
import { bytesIn, isContent, textIn, withContent } from './text.js';
import type { Value } from './value.js';
import { rewriteSteps } from './walk.js';

/** Stands for the project's folder. Users store it, so it must never change. */
const FOLDER = '[project folder]';
const DEEP_PATH = /^(\/[^/\0\n]+){3,}\/?$/;

function withTexts(program: Program, change: (text: string) => string): Program {
  const value = (old: Value): Value => {
    if (!isContent(old)) return old;
    const bytes = old.kind === 'string' ? undefined : bytesIn(old);
    const text = old.kind === 'string' ? old.value : bytes && textIn(bytes);
    const changed = text && change(text);
    if (changed === undefined || changed === text) return old;
    return old.kind === 'string' ? { ...old, value: changed } : withContent(old, changed);
  };
  return { ...program, steps: rewriteSteps(program.steps, { value }) };
}

/** Not where it only begins a longer name, or ends a longer path. */
export const textWithoutFolder = (text: string, folder: string): string =>
  text
    .split(folder)
    .reduce((done, rest) => done + (/[\w.-]$/.test(done) || /^[\w.-]/.test(rest) ? folder : FOLDER) + rest);

export const withoutFolder = (program: Program, folder: string): Program =>
  folder === '/' ? program : withTexts(program, (text) => textWithoutFolder(text, folder));

export const inFolder = (program: Program, folder: string): Program =>
  withTexts(program, (text) => text.replaceAll(FOLDER, () => folder));

/**
 * For a program that was stored with the paths of a checkout that is not known: each leads to the longest end of it
 * that `folder` has. Undefined if it names no such path.
 */
export function relocated(program: Program, folder: string): Program | undefined {
  let isForeign = false;
  const moved = withTexts(program, (text) => {
    if (!DEEP_PATH.test(text) || `${text}/`.startsWith(`${folder}/`)) return text;
    isForeign = true;
    const ends = text.split('/').map((_, at, names) => join(folder, names.slice(at + 1).join('/')));
    return ends.find((path) => existsSync(path)) ?? text;
  });
  return isForeign ? moved : undefined;
}
