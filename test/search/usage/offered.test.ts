import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MANIFEST, printManifest } from '../../../src/report/manifest.js';
import { offerFinder } from '../../../src/search/usage/offered.js';
import { tempTree } from '../../support/temp-tree.js';

const EXAMPLE = '```js\ncodec.encode(1);\n```\n\n';

function offered(files: Record<string, string>, names: string[], declared: string[] = []): string[] {
  const all = names.map((name) => ({
    entry: { name, kind: 'function' as const, module: 0, native: true },
    isDeclared: declared.includes(name),
  }));
  const target = {
    kind: 'package' as const,
    path: tempTree(files),
    name: 'codec',
    entryPoints: [],
    types: [],
  };
  return all.filter(offerFinder(target, all)).map(({ entry }) => entry.name);
}

test.each([
  '### to_text',
  '### to\\_text ###',
  '## codec.to_text (bytes)',
  '#### Codec#to_text',
  '### from_text, to_text',
  '### static async to_text [options]',
  '### <a name="x"></a>to_text',
  'to_text\n-------',
  '<h3 id="x"><code>to_text</code></h3>',
  '- to_text: gives the text',
  '* [to_text](#to_text)',
  '| to_text | Gives the text. |',
  '**to_text** - gives the text.',
])('%j offers its function', (text) => {
  expect(offered({ 'README.md': EXAMPLE + text }, ['encode', 'to_text'])).toEqual(['encode', 'to_text']);
});

test.each(['## How to reset', '## reset a codec', '- reset is slow', '```sh\n# reset\n```'])(
  '%j does not',
  (text) => {
    expect(offered({ 'README.md': EXAMPLE + text }, ['encode', 'reset'])).toEqual(['encode']);
  },
);

const MANY = ['encode', 'a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k'];

test('one example of a large API leaves all of it offered, but for what is private by name', () => {
  expect(offered({ 'README.md': EXAMPLE }, [...MANY, '_raw'])).toEqual(MANY);
});

test('declarations or a reference offer only their part, however small that is', () => {
  expect(offered({ 'README.md': EXAMPLE }, MANY, ['a'])).toEqual(['encode', 'a']);
  expect(offered({ 'docs/api.md': '## a\n## b\n## c' }, MANY)).toEqual(['a', 'b', 'c']);
});

test.each(['out', 'docs', '.'])('a report in %s is no documentation, and the pages beside it are', (out) => {
  const paths = ['report.md', 'functions/reset.md'];
  const files = {
    [join(out, 'guide.md')]: EXAMPLE,
    [join(out, MANIFEST)]: printManifest(new Map(paths.map((path) => [path, ['0']]))),
    ...Object.fromEntries(paths.map((path) => [join(out, path), 'addon.reset(0)'])),
  };
  expect(offered(files, ['encode', 'reset'])).toEqual(['encode']);
});
