import { isReportPath } from './formats.js';

/** Not hidden, since artifact uploads leave hidden files out. */
export const MANIFEST = 'binding-fuzz.manifest';
const HEADER = '# The files that binding-fuzz wrote here. It replaces and removes no others.\n';

/** For each path, the hashes of the content that we may have left there. */
export type Manifest = Map<string, string[]>;

export function printManifest(manifest: Manifest): string {
  return HEADER + [...manifest].map(([path, hashes]) => `${hashes.join(',')} ${path}\n`).join('');
}

/** Undefined when the text is no manifest. Paths that no format writes are ignored, whoever put them there. */
export function parseManifest(text: string): Manifest | undefined {
  if (!text.startsWith(HEADER)) return undefined;
  const rows = text.split('\n').map((line) => line.split(' '));
  return new Map(
    rows.flatMap(([hashes = '', path = '']) => (isReportPath(path) ? [[path, hashes.split(',')]] : [])),
  );
}
