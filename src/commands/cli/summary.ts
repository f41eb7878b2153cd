import { join } from 'node:path';
import { wiringLine } from '../../report/cuda-wiring.js';
import { changeLines } from '../../report/change.js';
import {
  coverageLine,
  doubtsOf,
  duration,
  groupBy,
  fixedEntries,
  rankFindings,
  reasonOf,
  roughly,
  someOf,
  targetName,
  unseenEntries,
} from '../../report/digest.js';
import type { FunctionReport, Report, Results } from '../../report/report.js';
import { clip, counted } from '../../report/text.js';
import { tally, unexaminedText } from '../../report/verdicts.js';
import { wrap, type Span, type Style } from './style.js';
import { causeLines, names, nearby } from './summary-causes.js';
import { reachLines } from './summary-coverage.js';

export interface Display {
  /** Counts alone, for a log that anyone can read. */
  quiet?: boolean;
}

const ROWS_FOR_EACH_STATUS = 3;
const ENTRIES_WITH_BLOCKS = 3;

export function heading(
  style: Style,
  target: Report['target'],
  entries: number,
  seed: number,
  ...more: string[]
): string {
  const facts = [targetName(target), counted(entries, 'entry', 'entries'), `seed ${seed}`, ...more];
  return style.whole(['bold', 'binding-fuzz'], `  ${facts.join('  ')}`);
}

/** A row for each of the commonest things that are said, with the names that it is said of. */
function rows(style: Style, mark: Span, items: [name: string, said: string][]): string[] {
  return [...groupBy(items, ([, said]) => said)]
    .sort(([, one], [, other]) => other.length - one.length)
    .slice(0, ROWS_FOR_EACH_STATUS)
    .map(([said, group]) =>
      style.line(' ', mark, ` ${names(group.map(([name]) => name))}   `, ['dim', said]),
    );
}

function baselineLines(style: Style, report: Report): string[] {
  const accepted = rankFindings(report.findings.filter(({ state }) => state === 'accepted'));
  return [
    ...rows(
      style,
      ['dim', '≈'],
      accepted.map((one) => [
        one.function,
        `accepted: ${clip(one.acceptedBecause ?? 'no reason given', 200)}`,
      ]),
    ),
    ...rows(
      style,
      ['green', '✔'],
      fixedEntries(report).map((one) => [one.function, 'fixed: remove from the baseline']),
    ),
    ...rows(
      style,
      ['yellow', '?'],
      unseenEntries(report).map((one) => [one.function, `not seen: ${one.why}`]),
    ),
  ];
}

function untriedLines(style: Style, { functions }: Report): string[] {
  const having = (status: FunctionReport['status']) => functions.filter((entry) => entry.status === status);
  // The user knows what the filters left out.
  const skipped = having('skipped').filter(({ reason }) => !reason?.startsWith('--'));
  const few = skipped.length <= ROWS_FOR_EACH_STATUS;
  const refused = (refusal?: string) =>
    refusal ? `never got past "${clip(refusal, 80)}"` : 'refused every call';
  return [
    ...rows(
      style,
      ['yellow', '?'],
      having('unexercised').map(({ name, obstacle, refusal }) => [name, refused(obstacle ?? refusal)]),
    ),
    ...(functions.some(({ configHint }) => configHint)
      ? [style.line(['dim', '   The report has lines for the config file that would help.'])]
      : []),
    ...rows(
      style,
      ['yellow', '?'],
      having('untested').map(({ name, reason }) => [name, `untested: ${reason ?? 'not reached'}`]),
    ),
    ...rows(
      style,
      ['dim', '–'],
      skipped.map(({ name, reason, deprecated }) => [
        name,
        `skipped: ${reasonOf(reason, few ? deprecated : undefined)}`,
      ]),
    ),
  ];
}

function countLines(style: Style, report: Report, quiet: boolean): string[] {
  const kinds = [...groupBy(report.notes, (note) => note.kind)].map(
    ([kind, group]) => `${group.length} ${kind}`,
  );
  const deepest = report.functions
    .filter(({ blocks }) => blocks)
    .sort((one, other) => (other.blocks ?? 0) - (one.blocks ?? 0))
    .slice(0, ENTRIES_WITH_BLOCKS)
    .map(({ name, blocks }) => `${clip(name, 40)} ${blocks}`);
  return [
    kinds.length > 0 && `notes: ${quiet ? report.notes.length : kinds.join(', ')}`,
    wiringLine(report),
    coverageLine(report),
    ...(quiet ? [] : reachLines(report)),
    !quiet && deepest.length > 0 && `most blocks: ${deepest.join(', ')}`,
  ].flatMap((text) => (text ? style.line(' ', ['dim', `· ${text}`]) : []));
}

/** What was fuzzed. These are wrapped and not cut, since their ends matter most. */
function subjectLines(style: Style, report: Report, quiet: boolean): string[] {
  const loaded = report.environment.binaries.map(({ path }) => nearby(path));
  const wrapped = (colour: 'dim' | 'yellow', mark: string, text: string) =>
    wrap(text, style.width - 4).map((line, at) =>
      style.whole(' ', [colour, `${at === 0 ? mark : ' '} ${line}`]),
    );
  return [
    ...changeLines(quiet ? undefined : report.change).flatMap((text) => wrapped('dim', '·', text)),
    ...(loaded.length > 0 ? wrapped('dim', '·', `loaded ${someOf(loaded, ROWS_FOR_EACH_STATUS)}`) : []),
    ...doubtsOf(report).flatMap((text) => wrapped('yellow', '!', text)),
  ];
}

/** What a maintainer reads when the run ends. */
export function summary(
  style: Style,
  results: Results,
  out: string,
  { quiet = false }: Display = {},
): string[] {
  const { report } = results;
  const { target, functions, seed, totals, findings, complete, shard } = report;
  const others = [
    ...(quiet ? [] : [...baselineLines(style, report), ...untriedLines(style, report)]),
    ...countLines(style, report, quiet),
    ...subjectLines(style, report, quiet),
  ];
  const failed = findings.some(({ state }) => state === 'new');
  const fixed = fixedEntries(report).length;
  const facts = [duration(totals.searchSeconds), `${roughly(totals.calls)} calls`];
  if (shard) facts.push(`shard ${shard.index}/${shard.count}`);
  return [
    '',
    heading(style, target, functions.length, seed, ...facts),
    '',
    ...(quiet ? [] : causeLines(style, results, out)),
    ...(others.length > 0 ? [...others, ''] : []),
    style.whole(
      ' ',
      ['yellow', complete ? '' : 'interrupted: '],
      [failed ? 'red' : report.unexamined ? 'yellow' : 'green', tally(report)],
      ['yellow', report.unexamined ? `; ${unexaminedText(report)}` : ''],
      fixed > 0 ? `; ${fixed} fixed` : '',
      `     ${nearby(join(out, 'report.html'))}`,
    ),
  ];
}
