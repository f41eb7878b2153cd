import { causeName, groupBy, titleOf } from '../digest.js';
import { adviceOf, circumstances, replayCommand } from '../finding-facts.js';
import { stackLines } from '../frames.js';
import { lines, markup, type Markup } from '../markup.js';
import type { Format } from '../output-file.js';
import type { Finding, Results } from '../report.js';
import { clip } from '../text.js';
import { excuseOf, judgeEntries, type JudgedEntry } from '../verdicts.js';

const MESSAGE = 300;

function describe(finding: Finding, { evidence }: Results): string {
  const stacks = (finding.stacks ?? []).map(({ title, frames }) => [`${title}:`, ...stackLines(frames)]);
  return [
    [`${causeName(finding)}: ${titleOf(finding)}`, circumstances(finding).join(', ')],
    [evidence.get(finding.id)?.excerpt.trimEnd() ?? ''],
    stackLines(finding.frames),
    ...stacks,
    adviceOf(finding).map(([label, text]) => `${label}: ${text}`),
    [`From the output folder: ${replayCommand(finding.id)}`],
  ]
    .map((block) => block.join('\n'))
    .filter(Boolean)
    .join('\n\n');
}

/** Some readers show only `message`, others only the body, and most only a case's first failure. */
function outcome(judged: JudgedEntry, results: Results): Markup | undefined {
  const { verdict, findings } = judged;
  if (verdict === 'passed') return undefined;
  const body = findings.map((finding) => describe(finding, results)).join('\n\n----\n\n');
  if (verdict !== 'failed') {
    const message = [verdict, excuseOf(judged)].filter(Boolean).join(': ');
    return markup`<skipped message="${clip(message, MESSAGE)}">${lines(body || message)}</skipped>`;
  }
  const [first] = findings;
  const message = first ? clip(titleOf(first), MESSAGE) : 'failed';
  return markup`<failure type="${first?.kind ?? 'failed'}" message="${message}">${lines(body || message)}</failure>`;
}

/** Readers merge cases of one name, whatever their class. Names are compared as they are printed. */
function uniqueNames(): (judged: JudgedEntry) => string {
  const taken = new Set<string>();
  return ({ entry }) => {
    const base = `${entry.name} (${entry.surface})`;
    let name = base;
    for (let count = 2; taken.has(markup`${name}`.source); count++) name = `${base} ${count}`;
    taken.add(markup`${name}`.source);
    return name;
  };
}

function counts(entries: JudgedEntry[]): Markup {
  const count = (wanted: string) => entries.filter(({ verdict }) => verdict === wanted).length;
  return markup`tests="${entries.length}" failures="${count('failed')}" errors="0"`;
}

function render(results: Results): string {
  const { target, seed, complete, totals } = results.report;
  const causeOf = ({ findings: [first] }: JudgedEntry) => first?.causeNumber ?? Number.MAX_SAFE_INTEGER;
  const entries = judgeEntries(results.report).sort((one, other) => causeOf(one) - causeOf(other));
  const nameOf = uniqueNames();
  const suites = [...groupBy(entries, ({ entry }) => entry.surface)].map(([surface, members]) => {
    const suite = `${target.name}.${surface}`;
    // Jenkins's schemas allow this count on a suite, and not on the root.
    const skipped = members.filter(({ verdict }) => verdict !== 'failed' && verdict !== 'passed').length;
    const cases = members.map(
      (judged) =>
        markup`    <testcase classname="${suite}" name="${nameOf(judged)}" time="0">${outcome(judged, results)}</testcase>\n`,
    );
    return markup`  <testsuite name="${suite}" ${counts(members)} skipped="${skipped}" time="0">
    <properties><property name="seed" value="${seed}"/><property name="complete" value="${String(complete)}"/></properties>
${cases}  </testsuite>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="binding-fuzz" ${counts(entries)} time="${totals.searchSeconds.toFixed(3)}">
${suites}</testsuites>\n`.source;
}

export const junitReport: Format = (results) => [{ path: 'junit.xml', render: () => render(results) }];
