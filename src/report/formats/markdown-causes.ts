// The sections that report.md and the step summary share.
import { changeLines } from '../change.js';
import {
  causesOf,
  coverageLine,
  doubtsOf,
  duration,
  groupBy,
  fixedEntries,
  UNSEEN,
  unseenEntries,
  REACH,
  someOf,
  targetName,
  type Group,
} from '../digest.js';
import { causeTitle } from '../headlines.js';
import { rankFindings } from '../rank.js';
import type { Finding, Report, Results } from '../report.js';
import { clip, code, counted, prose, table } from '../text.js';
import { tally, unexaminedText } from '../verdicts.js';
import { findingBlocks, folded } from './markdown-finding.js';

/** Further causes get a row each; their functions' pages have the rest. */
const CAUSES_IN_FULL = 10;
const FRAMES = 6;
const TITLE = 140;
const ROWS_UNFOLDED = 30;

export interface Links {
  /** Markdown for the name of an entry that has findings. */
  name: (entry: string) => string;
  /** Leads to the output folder, if links can reach it. */
  root?: string;
}

/** A long table is folded away, so that the page stays short. */
export function longTable(headings: string[], rows: string[][]): string {
  const whole = table(headings, rows);
  return rows.length > ROWS_UNFOLDED ? folded(`${rows.length} rows`, whole) : whole;
}

/** It tells nothing of any fault but their number. */
export function overview(report: Report): string[] {
  const { target, seed, totals, complete, findings, shard } = report;
  const accepted = findings.filter(({ state }) => state === 'accepted').length;
  const fixed = fixedEntries(report).length;
  const unseen = unseenEntries(report).length;
  return [
    `# binding-fuzz: ${code(targetName(target))}${shard ? `, shard ${shard.index} of ${shard.count}` : ''}`,
    complete ? '' : '**This run did not finish.** These are its results so far.',
    unexaminedText(report) && `**${unexaminedText(report)}.**`,
    `**${tally(report)}.** ${counted(findings.length, 'finding')} from ${counted(totals.calls, 'call')} ` +
      `(${totals.accepted} accepted) in ${duration(totals.searchSeconds)}, with seed ${seed}.`,
    report.baseline || accepted > 0
      ? `Against the baseline: ${findings.length - accepted} new, ${accepted} accepted, ${fixed} fixed${unseen > 0 ? `, ${unseen} not seen` : ''}.`
      : '',
    report.coverage ? `${coverageLine(report)}.` : '',
    ...changeLines(report.change).map((line) => `${prose(line)}.`),
    ...doubtsOf(report).map((doubt) => `**Warning:** ${prose(doubt)}`),
  ];
}

const functionsOf = (findings: Finding[]) => [...new Set(findings.map((finding) => finding.function))];

function causeInFull(cause: Group<Finding>, { evidence }: Results, { name, root }: Links): string[] {
  const [first] = cause;
  const names = functionsOf(cause);
  const reachable = new Set(functionsOf(cause.filter(({ reach }) => reach === 'public')));
  const list = names.map((entry) => name(entry) + (reachable.has(entry) ? ' (public)' : '')).join(', ');
  return [
    `### ${first.causeNumber}. ${code(clip(causeTitle(cause), TITLE))}`,
    `In ${someOf(names, 3, name)}.${cause.length > 1 ? ` What follows is the first of its ${cause.length} findings, in ${name(first.function)}.` : ''}`,
    ...findingBlocks(first, evidence.get(first.id), { root, depth: FRAMES }),
    names.length > 3 ? folded(`All ${names.length} functions`, list) : '',
  ];
}

export function findingsSection(results: Results, links: Links): string[] {
  const causes = causesOf(results.report.findings.filter(({ state }) => state === 'new'));
  if (causes.length === 0) return [];
  const inFull = causes.slice(0, CAUSES_IN_FULL).flatMap((cause) => causeInFull(cause, results, links));
  const rows = causes
    .slice(CAUSES_IN_FULL)
    .map((cause) => [
      String(cause[0].causeNumber),
      code(clip(causeTitle(cause), TITLE)),
      someOf(functionsOf(cause), 5, links.name),
      cause[0].use ?? '',
      REACH[cause[0].reach],
    ]);
  const rest = [
    `### ${counted(rows.length, 'more cause')}`,
    longTable(['Cause', 'Fault', 'Functions', 'Use', 'Reach'], rows),
  ];
  return ['## Findings', ...inFull, ...(rows.length > 0 ? rest : [])];
}

const reasonCell = (reason: string | null | undefined) => (reason ? prose(clip(reason, 300)) : 'none given');

export function acceptedSection({ findings }: Report, { name }: Links): string[] {
  const accepted = rankFindings(findings.filter(({ state }) => state === 'accepted'));
  if (accepted.length === 0) return [];
  const rows = [...groupBy(accepted, (one) => `${one.group} ${one.acceptedBecause}`).values()].map(
    (group) => [
      String(group[0].causeNumber),
      code(clip(causeTitle(group), TITLE)),
      someOf(functionsOf(group), 5, name),
      reasonCell(group[0].acceptedBecause),
    ],
  );
  return [
    '## Accepted findings',
    'Still there, and in the baseline.',
    longTable(['Cause', 'Fault', 'Functions', 'Reason'], rows),
  ];
}

function unseenSection(report: Report): string[] {
  const rows = unseenEntries(report).map((one) => [code(one.function), code(one.kind), prose(one.why)]);
  return rows.length > 0 ? ['## Not seen', UNSEEN, longTable(['Function', 'Kind', 'Why'], rows)] : [];
}

/** What became of the baseline's items that accepted nothing. */
export function fixedSection(report: Report): string[] {
  const rows = fixedEntries(report).map((one) => [
    code(one.function),
    code(one.kind),
    reasonCell(one.reason),
  ]);
  if (!report.baseline || rows.length === 0) return unseenSection(report);
  return [
    '## Fixed',
    `These no longer occur. Remove them from ${code(report.baseline.file)}, so that their return fails the run.`,
    longTable(['Function', 'Kind', 'Was accepted because'], rows),
    ...unseenSection(report),
  ];
}
