import { join } from 'node:path';
import { LOG_FILE } from '../support/log.js';
import { temporaryName, writeIfAbsent } from './folder-files.js';
import { MANIFEST } from './manifest.js';

/** By name and not `*`, since the user may choose a folder that holds other files. */
const OURS = [
  ...['.gitignore', MANIFEST, LOG_FILE, temporaryName('*'), 'functions/*.md'],
  ...['report.json', 'report.md', 'report.html', 'report.sarif', 'junit.xml', 'coverage.lcov'],
  ...['findings/*/repro.cjs', 'findings/*/output.txt', 'findings/*/finding.json'],
  ...['notes/*/repro.cjs', 'notes/*/output.txt'],
];

/** npm heeds this file too, even where the package has a `files` list or an .npmignore further up. */
export function keepOutOfGit(root: string): void {
  const patterns = OURS.flatMap((path) => [`/${path}\n`, `/${path}.edited*\n`]);
  const header = '# Keeps the report of binding-fuzz out of git and out of npm publish.\n';
  writeIfAbsent(join(root, '.gitignore'), header + patterns.join(''));
}
