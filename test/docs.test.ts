// The tables of options and kinds are held to the code by config/reference.test.ts and report/kinds.test.ts.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from './support/fixtures.js';
import { PAGES, found, mentions, prose, read } from './support/manual.js';

describe('what the pages name exists', () => {
  test('links and their anchors', () => {
    const anchors = (page: string) =>
      found(prose(page), /^#+ (.*)/gm).map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const broken = mentions(/\]\((?!https?:)([^)]+)\)/g, prose).filter(([link, page]) => {
      const [file, anchor] = link.split('#');
      const path = file ? join(dirname(page), file) : page;
      return !fs.existsSync(join(ROOT, path)) || (anchor !== undefined && !anchors(path).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test('paths in the repository', () => {
    const paths = mentions(/`((?:src|native|scripts|examples)\/[\w./-]*)`/g);
    expect(paths.filter(([path]) => !fs.existsSync(join(ROOT, path)))).toEqual([]);
  });

  test('npm scripts', () => {
    const { scripts } = JSON.parse(read('package.json'));
    expect(mentions(/npm run ([\w:-]+)/g).filter(([name]) => !(name in scripts))).toEqual([]);
  });
});

test('the README leads to every page', () => {
  const manual = PAGES.filter((page) => page !== 'README.md');
  expect(manual.filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});
