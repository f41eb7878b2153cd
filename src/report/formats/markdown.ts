import {
  causesOf,
  duration,
  groupBy,
  REACH,
  reasonOf,
  someOf,
  tally,
  titleOf,
  type Group,
} from '../digest.js';
import type { Format } from '../output-file.js';
import { pagePaths } from '../page-names.js';
import type { Environment, Finding, FunctionReport, Report, Results } from '../report.js';
import { clip, code, counted, fenced, link, prose, table } from '../text.js';
import { findingBlocks, page } from './markdown-finding.js';

/** Further causes get a row each; their functions' pages have the rest. */
const CAUSES_IN_FULL = 20;
const FRAMES = 10;
const TITLE = 140;

type Name = (name: string) => string;

/** `summary` is our own text. */
function folded(summary: string, content: string): string {
  return `<details><summary>${summary}</summary>\n\n${content}\n\n</details>`;
}

function summary(report: Report): string[] {
  const { target, seed, totals, complete, findings } = report;
  return [
    `# binding-fuzz: ${code([target.name, target.version ?? ''].join(' '))}`,
    complete ? '' : '**This run did not finish.** These are its results so far.',
    `**${tally(report)}.** ${counted(findings.length, 'finding')} from ${counted(totals.calls, 'call')} ` +
      `(${totals.accepted} accepted) in ${duration(totals.searchSeconds)}, with seed ${seed}.`,
  ];
}

function findingsSection({ report, evidence }: Results, name: Name): string[] {
  const causes = causesOf(report.findings);
  if (causes.length === 0) return [];
  const functions = (cause: Group<Finding>) => [...new Set(cause.map((finding) => finding.function))];
  const inFull = causes.slice(0, CAUSES_IN_FULL).flatMap((cause, index) => {
    const [first] = cause;
    const names = functions(cause);
    const reachable = new Set(
      cause.filter(({ reach }) => reach === 'public').map((finding) => finding.function),
    );
    const list = names.map((entry) => name(entry) + (reachable.has(entry) ? ' (public)' : '')).join(', ');
    return [
      `### ${index + 1}. ${code(clip(titleOf(first), TITLE))}`,
      `In ${someOf(names, 3, name)}.`,
      ...findingBlocks(first, evidence.get(first.id), '', FRAMES),
      names.length > 3 ? folded(`All ${names.length} functions`, list) : '',
    ];
  });
  const rows = causes
    .slice(CAUSES_IN_FULL)
    .map((cause) => [
      code(clip(titleOf(cause[0]), TITLE)),
      someOf(functions(cause), 5, name),
      REACH[cause[0].reach],
    ]);
  const rest = [`### ${counted(rows.length, 'more cause')}`, table(['Fault', 'Functions', 'Reach'], rows)];
  return ['## Findings', ...inFull, ...(rows.length > 0 ? rest : [])];
}

function notesSection({ report, evidence }: Results): string[] {
  if (report.notes.length === 0) return [];
  const kinds = [...groupBy(report.notes, (note) => note.kind)].map(([kind, notes]) => {
    const items = notes.map(
      ({ id, function: name, message }) =>
        `- ${name === null ? '' : `${code(name)}: `}${prose(clip(message, 500))}` +
        (evidence.has(id) ? ` (${link('repro.cjs', `notes/${id}/repro.cjs`)})` : ''),
    );
    return folded(`${kind.replace(/[^\w-]/g, '')} (${notes.length})`, items.join('\n'));
  });
  return ['## Notes', 'Worth a look, but no proven fault.', ...kinds];
}

function unexercisedSection({ functions }: Report): string[] {
  const entries = functions.filter(({ status }) => status === 'unexercised');
  if (entries.length === 0) return [];
  const refusals = [...groupBy(entries, (entry) => entry.refusal ?? '')].flatMap(([refusal, refused]) => {
    const names = refused.map(({ name }) => name);
    const hints = [...new Set(refused.flatMap(({ configHint }) => configHint ?? []))];
    return [
      `${someOf(names, 8, code)}: ${refusal ? code(clip(refusal, 300)) : 'no error recorded'}`,
      hints.length > 0 ? folded('Lines for the config file', fenced(hints.join('\n'), 'js')) : '',
    ];
  });
  return [
    '## Unexercised entries',
    'These refused every call, so only their argument checks were tested.',
    ...refusals,
  ];
}

function entryRow(entry: FunctionReport, name: Name): string[] {
  const reason = reasonOf(entry.reason, entry.deprecated);
  return [
    entry.status === 'failed' ? name(entry.name) : code(entry.name),
    entry.surface,
    entry.status === 'failed' ? '**failed**' : entry.status + (reason && `: ${prose(reason)}`),
    String(entry.calls),
    String(entry.accepted),
    entry.signature ? code(clip(entry.signature, 200)) : '',
  ];
}

function environmentSection(environment: Environment): string[] {
  const { bindingFuzz, node, os, arch, libc, cpu, cpuFeatures, binaries, sandbox, probe, detectors } =
    environment;
  const onOff = (on: boolean) => (on ? 'on' : 'off');
  const facts = [
    `binding-fuzz ${bindingFuzz}, Node ${node}`,
    [os, arch, libc].filter(Boolean).join(', '),
    `${cpu} (${cpuFeatures.join(' ')})`,
    `Sandbox ${onOff(sandbox)}, probe ${onOff(probe)}, detectors: ${detectors.join(', ')}`,
  ];
  const items = [
    ...facts.map(prose),
    ...binaries.map(({ path, sha256 }) => `${code(path)}, SHA-256 ${code(sha256)}`),
  ];
  return ['## Environment', items.map((item) => `- ${item}`).join('\n')];
}

function render(results: Results): string {
  const { report } = results;
  const pages = pagePaths(report);
  const name: Name = (entry) => link(code(entry), pages.get(entry) ?? '');
  return page([
    ...summary(report),
    ...findingsSection(results, name),
    ...notesSection(results),
    ...unexercisedSection(report),
    '## Entries',
    table(
      ['Entry', 'Surface', 'Status', 'Calls', 'Accepted', 'Signature'],
      report.functions.map((entry) => entryRow(entry, name)),
    ),
    ...environmentSection(report.environment),
  ]);
}

export const markdownReport: Format = (results) => [{ path: 'report.md', render: () => render(results) }];
