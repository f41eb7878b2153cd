import { join } from 'node:path';
import {
  blamedFrame,
  causesOf,
  describeFrame,
  duration,
  groupBy,
  PHASES,
  REACH,
  reasonOf,
  roughly,
  someOf,
  tally,
  titleOf,
  type Group,
} from '../report/digest.js';
import type { Evidence, Finding, FunctionReport, Note, Report, Results } from '../report/report.js';
import { clip, counted } from '../report/text.js';
import { isInside, relativePath } from '../support/files.js';
import { wrap, type Span, type Style } from './style.js';

// These keep the summary to about a page.
const LINES_FOR_CAUSES_IN_FULL = 32;
const CAUSES_IN_BRIEF = 6;
const EXCERPT_LINES = 8;
const EXPLANATION_LINES = 4;
const ROWS_FOR_EACH_STATUS = 3;

export function heading(
  style: Style,
  target: Report['target'],
  entries: number,
  seed: number,
  ...more: string[]
): string {
  const name = [target.name, target.version ?? ''].join(' ').trim();
  const facts = [name, counted(entries, 'entry', 'entries'), `seed ${seed}`, ...more];
  return style.whole(['bold', 'binding-fuzz'], `  ${facts.join('  ')}`);
}

/** Relative where that is shorter to read. */
function nearby(path: string): string {
  return path.startsWith('/') && isInside(process.cwd(), path) ? relativePath(process.cwd(), path) : path;
}

function names(all: string[]): string {
  return someOf(all, 2, (name) => clip(name, 40));
}

function causeLead(cause: Group<Finding>): Span[] {
  return [' ', ['red', '✖'], ' ', ['bold', names(cause.map((finding) => finding.function))], '   '];
}

function causeInFull(style: Style, cause: Group<Finding>, evidence: Evidence | undefined): string[] {
  const [first] = cause;
  const { confirmed, explanation } = first;
  const lead = causeLead(cause);
  const title = clip(titleOf(first), 300);
  const facts = [
    REACH[first.reach],
    PHASES[first.phase],
    confirmed.hits < confirmed.runs ? `in ${confirmed.hits} of ${confirmed.runs} runs` : '',
  ].filter(Boolean);
  const indented = (text: string, most: number) =>
    wrap(text, style.width - 3)
      .slice(0, most)
      .map((line) => style.line(`   ${line}`));
  const leadLength = lead.reduce((sum, span) => sum + (typeof span === 'string' ? span : span[1]).length, 0);
  const fits = leadLength + title.length <= style.width;

  const excerpt = evidence?.excerpt.trimEnd().split('\n') ?? [];
  // The last calls are the ones that fail.
  const shown = excerpt.length > EXCERPT_LINES ? ['// …', ...excerpt.slice(1 - EXCERPT_LINES)] : excerpt;
  const frame = blamedFrame(first.frames);
  if (frame) facts.unshift(`at ${describeFrame({ ...frame, file: frame.file && nearby(frame.file) })}`);
  return [
    style.line(...lead, fits ? title : ''),
    ...(fits ? [] : indented(title, 2)),
    ...shown.filter(Boolean).map((line) => style.line(['cyan', `     ${line}`])),
    ...wrap(facts.join(', '), style.width - 3)
      .slice(0, 2)
      .map((line) => style.line(['dim', `   ${line}`])),
    ...(explanation ? indented(`${explanation.cause} ${explanation.mend}`, EXPLANATION_LINES) : []),
    '',
  ];
}

function causeLines(style: Style, { report, evidence }: Results): string[] {
  const causes = causesOf(report.findings.filter(({ state }) => state === 'new'));
  const lines: string[] = [];
  let shown = 0;
  for (const cause of causes) {
    const block = causeInFull(style, cause, evidence.get(cause[0].id));
    if (lines.length + block.length > LINES_FOR_CAUSES_IN_FULL) break;
    lines.push(...block);
    shown++;
  }
  const brief = causes.slice(shown, shown + CAUSES_IN_BRIEF);
  lines.push(...brief.map((cause) => style.line(...causeLead(cause), clip(titleOf(cause[0]), 300))));
  const rest = causes.length - shown - brief.length;
  if (rest > 0) lines.push(style.line(`   and ${counted(rest, 'more cause')}`));
  return brief.length > 0 ? [...lines, ''] : lines;
}

/** A row for each of the commonest things that `describe` says of the entries. */
function entryRows(
  style: Style,
  mark: Span,
  entries: FunctionReport[],
  describe: (entry: FunctionReport) => string,
): string[] {
  return [...groupBy(entries, describe)]
    .sort(([, one], [, other]) => other.length - one.length)
    .slice(0, ROWS_FOR_EACH_STATUS)
    .map(([text, group]) =>
      style.line(' ', mark, ` ${names(group.map(({ name }) => name))}   `, ['dim', text]),
    );
}

function otherLines(style: Style, { functions }: Report): string[] {
  const having = (status: FunctionReport['status']) => functions.filter((entry) => entry.status === status);
  // The user knows what the filters left out.
  const skipped = having('skipped').filter(({ reason }) => !reason?.startsWith('--'));
  return [
    ...entryRows(style, ['yellow', '?'], having('unexercised'), ({ refusal }) =>
      refusal ? `never got past "${clip(refusal, 80)}"` : 'refused every call',
    ),
    ...entryRows(
      style,
      ['yellow', '?'],
      having('untested'),
      ({ reason }) => `untested: ${reason ?? 'not reached'}`,
    ),
    ...entryRows(
      style,
      ['dim', '–'],
      skipped,
      ({ reason, deprecated }) =>
        `skipped: ${reasonOf(reason, skipped.length <= ROWS_FOR_EACH_STATUS ? deprecated : undefined)}`,
    ),
  ];
}

function noteLines(style: Style, notes: Note[]): string[] {
  const kinds = [...groupBy(notes, (note) => note.kind)].map(([kind, group]) => `${group.length} ${kind}`);
  return kinds.length > 0 ? [style.line(' ', ['dim', `· notes: ${kinds.join(', ')}`])] : [];
}

/** What a maintainer reads when the run ends. */
export function summary(style: Style, results: Results, out: string): string[] {
  const { report } = results;
  const { target, functions, seed, totals, findings, complete } = report;
  const others = [...otherLines(style, report), ...noteLines(style, report.notes)];
  const accepted = findings.filter(({ state }) => state === 'accepted').length;
  const hint = functions.some(({ configHint }) => configHint)
    ? [style.line(['dim', '   The report has lines for the config file that would help.'])]
    : [];
  return [
    '',
    heading(
      style,
      target,
      functions.length,
      seed,
      duration(totals.searchSeconds),
      `${roughly(totals.calls)} calls`,
    ),
    '',
    ...causeLines(style, results),
    ...(others.length > 0 ? [...others, ...hint, ''] : []),
    style.whole(
      ' ',
      ['yellow', complete ? '' : 'interrupted: '],
      [findings.length > accepted ? 'red' : 'green', tally(report)],
      accepted > 0 ? `; ${counted(accepted, 'finding')} accepted` : '',
      `     ${nearby(join(out, 'report.md'))}`,
    ),
  ];
}
