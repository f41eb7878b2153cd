// Puts what a package shows of its use into batches, each of which is one child's work.
import { basename, dirname, join } from 'node:path';
import { isInside, textOrNothing } from '../../support/files.js';
import { privateFiles } from '../../target/private-files.js';
import { readScripts } from '../../target/scripts.js';
import type { Target } from '../../target/target.js';
import type { UsageFiles } from './find-files.js';
import { exampleFragments, markdownFragments } from './fragments.js';

const FRAGMENTS_PER_BATCH = 24;

/** As it was written: any dialect of JavaScript or TypeScript. */
export interface Source {
  file: string;
  text: string;
}

export interface Batch {
  /** `named` by the user, a `file` of the package, or `fragments` of its docs. */
  origin: 'named' | 'file' | 'fragments';
  sources: Source[];
}

const sourceOf = (file: string): Source => ({ file, text: textOrNothing(file) });

function inBatches(file: string, fragments: string[]): Batch[] {
  const sources = [...new Set(fragments)]
    .filter((text) => text.includes('('))
    .map((text) => ({ file, text }));
  return Array.from({ length: Math.ceil(sources.length / FRAGMENTS_PER_BATCH) }, (_, at) => ({
    origin: 'fragments',
    sources: sources.slice(at * FRAGMENTS_PER_BATCH, (at + 1) * FRAGMENTS_PER_BATCH),
  }));
}

/** A framework would run a folder's set-up before its tests, which count on the globals that it defines. */
function testBatches(files: string[]): Batch[] {
  const setUps = files.filter((file) => /(^|[._-])(setup|bootstrap)\./i.test(basename(file)));
  return files
    .filter((file) => !setUps.includes(file))
    .map((file) => ({
      origin: 'file',
      sources: [...setUps.filter((setUp) => isInside(dirname(setUp), file)), file].map(sourceOf),
    }));
}

export const namedBatches = (files: string[]): Batch[] =>
  files.map((file) => ({ origin: 'named', sources: [sourceOf(file)] }));

/** The plainest use first, in case time runs out. */
export function packageBatches(target: Target, { docs, examples, tests }: UsageFiles): Batch[] {
  const { closed, loaded } = privateFiles([target.path], []);
  const scripts = [...readScripts(target)].map(([file, text]) => ({ file: join(target.path, file), text }));
  const commented = [
    ...scripts.filter(({ file }) => !closed.has(file) || loaded.includes(file)),
    ...target.types.map(({ file }) => sourceOf(file)),
  ];
  const inComments = commented.flatMap(({ text }) => exampleFragments(text));
  return [
    ...docs.map(sourceOf).flatMap(({ file, text }) => inBatches(file, markdownFragments(text))),
    ...inBatches(join(target.path, 'README.md'), inComments),
    ...examples.map((file): Batch => ({ origin: 'file', sources: [sourceOf(file)] })),
    ...testBatches(tests),
  ];
}
