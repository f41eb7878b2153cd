import type { Severity } from '../../detect/crash/kinds.js';
import { causeName, groupBy, titleOf } from '../digest.js';
import { adviceOf, circumstances, replayCommand } from '../finding-facts.js';
import { blamedFrame } from '../frames.js';
import { hashOf } from '../hash.js';
import { kindOf } from '../kinds.js';
import type { Format } from '../output-file.js';
import { rankFindings, severityOf } from '../rank.js';
import type { Evidence, Finding, Results } from '../report.js';
import type { Sources } from '../sources.js';
import { clip, json, plain, prose } from '../text.js';
import { judgeEntries } from '../verdicts.js';
import { codeFlows, message, primaryPlace } from './sarif-places.js';

/** GitHub keeps no more than these. */
const MOST_RESULTS = 5000;
/** An alert may outlive the output folder, so it shows the calls, and its properties hold the whole script. */
const EXCERPT_LENGTH = 2000;

/** GitHub shows a `security-severity` from 7 as high, and from 4 as medium. */
const GRADES: Record<Severity, { level: 'error' | 'warning'; score: string }> = {
  write: { level: 'error', score: '8.5' },
  read: { level: 'error', score: '7.0' },
  null: { level: 'error', score: '5.5' },
  abort: { level: 'error', score: '5.0' },
  hang: { level: 'warning', score: '4.0' },
  leak: { level: 'warning', score: '3.0' },
};

function rule(kind: string): object {
  const { title, severity, cause, fix } = kindOf(kind);
  return {
    id: plain(kind),
    shortDescription: message(title),
    fullDescription: message(cause),
    help: {
      ...message(`Usual cause: ${cause} Fix: ${fix}`),
      markdown: `**Usual cause:** ${prose(cause)}\n\n**Fix:** ${prose(fix)}`,
    },
    defaultConfiguration: { level: GRADES[severity].level },
    properties: { tags: ['security'], precision: 'very-high', 'security-severity': GRADES[severity].score },
  };
}

/** Without ids, lines or offsets, which shift with each build. Faults that share the rest are numbered by position. */
function fingerprints(findings: Finding[]): Map<Finding, string> {
  const blamed = (finding: Finding) => blamedFrame(finding.frames);
  const position = (finding: Finding) => blamed(finding)?.line ?? blamed(finding)?.offset ?? 0;
  const alike = groupBy(findings, (finding) =>
    hashOf(json([finding.kind, finding.surface, finding.function])),
  );
  return new Map(
    [...alike].flatMap(([hash, group]) =>
      group
        .sort((one, other) => position(one) - position(other))
        .map((finding, index) => [finding, `${hash.slice(0, 16)}:${index + 1}`] as const),
    ),
  );
}

function describe(finding: Finding, evidence: Evidence | undefined): string {
  return [
    `${finding.function}: ${clip(titleOf(finding), 500)} (${circumstances(finding).join(', ')}).`,
    `${causeName(finding)} of the report.`,
    ...adviceOf(finding).map(([, text]) => text),
    ...(evidence ? [`Script: ${clip(evidence.excerpt.trim().replaceAll('\n', ' '), EXCERPT_LENGTH)}`] : []),
    `From the output folder: ${replayCommand(finding.id)}`,
  ].join(' ');
}

function run({ report, evidence }: Results, sources: Sources): object {
  // GitHub ignores suppressions, so an accepted finding would stay an open alert.
  const findings = rankFindings(report.findings.filter(({ state }) => state === 'new')).slice(
    0,
    MOST_RESULTS,
  );
  const kinds = [...new Set(findings.map(({ kind }) => kind))];
  const prints = fingerprints(report.findings);
  const declarations = new Map(
    judgeEntries(report).flatMap(({ entry: { declaredAt }, findings }) =>
      declaredAt ? findings.map((finding) => [finding, declaredAt] as const) : [],
    ),
  );
  const results = findings.map((finding) => {
    const { id, kind, group, causeNumber, reach, use } = finding;
    const primary = primaryPlace(finding, declarations.get(finding), sources);
    const flows = codeFlows(finding, primary, sources);
    return {
      ruleId: plain(kind),
      ruleIndex: kinds.indexOf(kind),
      level: GRADES[severityOf(finding)].level,
      message: message(describe(finding, evidence.get(id))),
      locations: [{ physicalLocation: primary }],
      partialFingerprints: { primaryLocationLineHash: prints.get(finding) },
      ...(flows.length > 0 && { codeFlows: flows }),
      properties: {
        id,
        group,
        causeNumber,
        reach,
        use,
        severity: severityOf(finding),
        script: evidence.get(id)?.script,
      },
    };
  });
  return {
    tool: {
      driver: { name: 'binding-fuzz', version: report.environment.bindingFuzz, rules: kinds.map(rule) },
    },
    invocations: [{ executionSuccessful: report.complete }],
    results,
    properties: { seed: report.seed },
  };
}

export const sarifReport: Format = (results, sources) => [
  {
    path: 'report.sarif',
    render: () =>
      json({
        $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
        version: '2.1.0',
        runs: [run(results, sources)],
      }),
  },
];
