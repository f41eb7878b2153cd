import { evidenceFiles } from './formats/evidence.js';
import { functionPages } from './formats/function-pages.js';
import { jsonReport } from './formats/json.js';
import { markdownReport } from './formats/markdown.js';
import type { Format } from './output-file.js';

/** In the order of writing: each refers only to files of those before it. `paths` holds all that it may write. */
export const FORMATS: { files: Format; paths: RegExp }[] = [
  { files: evidenceFiles, paths: /^(findings|notes)\/\w[\w.-]*\/(repro\.cjs|output\.txt|finding\.json)$/ },
  { files: functionPages, paths: /^functions\/[\w$#().~-]+\.md$/ },
  { files: markdownReport, paths: /^report\.md$/ },
  { files: jsonReport, paths: /^report\.json$/ },
];

export function isReportPath(path: string): boolean {
  return FORMATS.some(({ paths }) => paths.test(path));
}
