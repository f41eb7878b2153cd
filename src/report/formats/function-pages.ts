import { causeName, groupBy, rankFindings } from '../digest.js';
import { replayCommand } from '../finding-facts.js';
import type { Format } from '../output-file.js';
import { pagePaths } from '../page-names.js';
import type { Evidence, Finding } from '../report.js';
import { code, fenced, link, prose } from '../text.js';
import { findingBlocks, page } from './markdown-finding.js';

const OUTPUT_CHARACTERS = 2000;

function section(finding: Finding, evidence: Evidence | undefined): string[] {
  const { id, kind, message, nativeFunction } = finding;
  const output = evidence?.output.trimEnd().slice(-OUTPUT_CHARACTERS);
  return [
    `## ${prose(kind)} ${code(id)}`,
    `${causeName(finding)} of the report.`,
    fenced(message),
    nativeFunction && nativeFunction !== finding.function
      ? `In the native export ${code(nativeFunction)}.`
      : '',
    ...findingBlocks(finding, evidence, { root: '../', depth: Infinity }),
    output ? `The end of its output:\n\n${fenced(output)}` : '',
    finding.detector ? '' : `To run it again, confined, from the output folder: ${code(replayCommand(id))}`,
  ];
}

/** Call counts stay off these pages, so that a page changes only when its findings do. */
export const functionPages: Format = ({ report, evidence }) => {
  const entriesOf = groupBy(report.functions, (entry) => entry.name);
  const findingsOf = groupBy(rankFindings(report.findings), (finding) => finding.function);
  return [...pagePaths(report)].map(([name, path]) => {
    const findings = findingsOf.get(name) ?? [];
    const surfaces = (entriesOf.get(name) ?? []).map(
      ({ surface, status, signature }) => `- ${surface}: ${status}${signature ? `, ${code(signature)}` : ''}`,
    );
    const shown = findings.flatMap(({ id }) => [evidence.get(id)?.excerpt, evidence.get(id)?.output]);
    return {
      path,
      inputs: [JSON.stringify([surfaces, findings]), ...shown],
      render: () =>
        page([
          `# ${code(name)}`,
          surfaces.join('\n'),
          ...findings.flatMap((finding) => section(finding, evidence.get(finding.id))),
          link('The whole report', '../report.md'),
        ]),
    };
  });
};
