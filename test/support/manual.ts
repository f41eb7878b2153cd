import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ROOT } from './fixtures.js';

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...fs.readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`),
].filter((path) => path.endsWith('.md'));

export const read = (path: string) => fs.readFileSync(join(ROOT, path), 'utf8');
export const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]);
export const prose = (page: string) => read(page).replace(/^```[^]*?^```/gm, '');
export const blocks = (page: string, language: string) =>
  found(read(page), new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'));

/** Each distinct match, with a page that has it. */
export function mentions(pattern: RegExp, textOf = read): [match: string, page: string][] {
  const all = PAGES.flatMap((page) =>
    [...new Set(found(textOf(page), pattern))].map((match): [string, string] => [match, page]),
  );
  expect(all).not.toEqual([]);
  return all;
}
