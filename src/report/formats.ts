import { evidenceFiles } from './formats/evidence.js';
import { functionPages } from './formats/function-pages.js';
import { htmlReport } from './formats/html.js';
import { jsonReport } from './formats/json.js';
import { junitReport } from './formats/junit.js';
import { lcovReport } from './formats/lcov.js';
import { markdownReport } from './formats/markdown.js';
import { sarifReport } from './formats/sarif.js';
import type { Format } from './output-file.js';

interface Row {
  files: Format;
  /** All that it may write. */
  paths: RegExp;
  /** Too dear to write while the run goes. */
  final?: true;
}

/** In the order of writing: each refers only to files of those before it. */
export const FORMATS: Row[] = [
  { files: evidenceFiles, paths: /^(findings|notes)\/\w[\w.-]*\/(repro\.cjs|output\.txt|finding\.json)$/ },
  { files: functionPages, paths: /^functions\/[\w$#().~-]+\.md$/ },
  { files: markdownReport, paths: /^report\.md$/ },
  { files: jsonReport, paths: /^report\.json$/ },
  { files: junitReport, paths: /^junit\.xml$/, final: true },
  { files: sarifReport, paths: /^report\.sarif$/, final: true },
  { files: lcovReport, paths: /^coverage\.lcov$/, final: true },
  { files: htmlReport, paths: /^report\.html$/, final: true },
];

export function isFinalPath(path: string): boolean {
  return FORMATS.some(({ paths, final }) => final && paths.test(path));
}

export function isReportPath(path: string): boolean {
  return FORMATS.some(({ paths }) => paths.test(path));
}
