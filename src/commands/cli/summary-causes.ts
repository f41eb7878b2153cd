import { causesOf, PHASES, REACH, groupBy, someOf, USE, type Group } from '../../report/digest.js';
import { conditionText, needsOf, replayCommand } from '../../report/finding-facts.js';
import { blamedFrame, describeFrame, isLibraryFrame } from '../../report/frames.js';
import { causeTitle, sharesAdvice } from '../../report/headlines.js';
import type { Evidence, Finding, Frame, Results } from '../../report/report.js';
import { clip, counted } from '../../report/text.js';
import { isInside, relativePath } from '../../support/files.js';
import { wrap, type Span, type Style } from './style.js';

// These keep the summary to about a page.
const LINES_FOR_CAUSES_IN_FULL = 32;
const CAUSES_IN_BRIEF = 6;
const EXCERPT_LINES = 8;
const EXPLANATION_LINES = 4;
const FURTHER_STACKS = 3;
const NUMBER_WIDTH = '   cause 100'.length;

/** Relative where that is shorter to read. */
export function nearby(path: string): string {
  return path.startsWith('/') && isInside(process.cwd(), path) ? relativePath(process.cwd(), path) : path;
}

export function names(all: string[]): string {
  return someOf(all, 2, (name) => clip(name, 40));
}

function causeLead(cause: Group<Finding>): Span[] {
  const entries = names(cause.map((finding) => finding.function));
  return [' ', ['red', '✖'], ' ', ['bold', entries], '   '];
}

const numberOf = ([first]: Group<Finding>): Span => ['dim', `cause ${first.causeNumber}`];

const widthOf = (spans: Span[]) =>
  spans.reduce((sum, span) => sum + (typeof span === 'string' ? span : span[1]).length, 0);

function placeOf(frames: Frame[]): string {
  const frame = blamedFrame(frames);
  if (!frame || isLibraryFrame(frame)) return '';
  return `at ${describeFrame({ ...frame, file: frame.file && nearby(frame.file) })}`;
}

function causeInFull(
  style: Style,
  cause: Group<Finding>,
  evidence: Evidence | undefined,
  out: string,
): string[] {
  const [first] = cause;
  const { confirmed, explanation, stacks = [] } = first;
  // The history of a block has its own lines here.
  const observed = first.observed?.filter((text) => !text.startsWith('The memory'));
  const own = explanation ? `${explanation.cause} ${explanation.mend}` : observed?.join(' ');
  const isOfAll = cause.length === 1 || (explanation && sharesAdvice(cause));
  const advice = own && (isOfAll ? own : `For this script: ${own}`);
  const lead = causeLead(cause);
  const title = clip(causeTitle(cause), 300);
  const facts = [
    placeOf(first.frames),
    first.use && USE[first.use],
    REACH[first.reach],
    first.metIn && `met in ${first.metIn}`,
    PHASES[first.phase],
    confirmed.hits < confirmed.runs ? `in ${confirmed.hits} of ${confirmed.runs} runs` : '',
  ].filter(Boolean);
  const indented = (text: string, most: number) =>
    wrap(text, style.width - 3)
      .slice(0, most)
      .map((line) => style.line(`   ${line}`));
  const fits = widthOf(lead) + title.length + NUMBER_WIDTH <= style.width;

  const excerpt = evidence?.excerpt.trimEnd().split('\n') ?? [];
  // The last calls are the ones that fail.
  const shown = excerpt.length > EXCERPT_LINES ? ['// …', ...excerpt.slice(1 - EXCERPT_LINES)] : excerpt;
  const places = [
    ...wrap(facts.join(', '), style.width - 3).slice(0, 2),
    ...stacks
      .filter(({ frames }) => frames.length > 0)
      .slice(0, FURTHER_STACKS)
      .map((stack) => `${stack.title} ${placeOf(stack.frames)}`),
  ];
  return [
    style.line(...lead, fits ? `${title}   ` : '', numberOf(cause)),
    ...(fits ? [] : indented(title, 2)),
    ...shown.filter(Boolean).map((line) => style.line(['cyan', `     ${line}`])),
    ...places.map((line) => style.line(['dim', `   ${line}`])),
    ...(advice ? indented(advice, EXPLANATION_LINES) : []),
    ...(conditionText(first) ? indented(conditionText(first), EXPLANATION_LINES) : []),
    ...(needsOf(first)
      ? [style.whole(['dim', `   ${needsOf(first)}: `], replayCommand(first.id, nearby(out)))]
      : []),
    '',
  ];
}

const labelOf = ([{ label }, ...others]: Group<Finding>) =>
  others.every((one) => one.label === label) ? label : undefined;

/** The causes of the new findings: the first few in full, the next a line each. */
export function causeLines(style: Style, { report, evidence }: Results, out: string): string[] {
  const causes = causesOf(report.findings.filter(({ state }) => state === 'new'));
  const lines: string[] = [];
  let shown = 0;
  for (const cause of causes) {
    const block = causeInFull(style, cause, evidence.get(cause[0].id), out);
    if (lines.length + block.length > LINES_FOR_CAUSES_IN_FULL) break;
    lines.push(...block);
    shown++;
  }
  // Causes with one label share a line, so that one habit of an addon does not hide all else.
  const alike = groupBy(causes.slice(shown), (cause) => labelOf(cause) ?? cause[0].id);
  const brief = [...alike.values()].slice(0, CAUSES_IN_BRIEF);
  for (const [cause, ...others] of brief) {
    const lead = causeLead([...cause, ...others.flat()]);
    const title = others.length > 0 ? labelOf(cause)! : causeTitle(cause);
    const number: Span = others.length > 0 ? ['dim', counted(others.length + 1, 'cause')] : numberOf(cause);
    lines.push(
      style.line(
        ...lead,
        `${clip(title, Math.max(20, style.width - widthOf(lead) - NUMBER_WIDTH))}   `,
        number,
      ),
    );
  }
  const rest = causes.length - shown - brief.flat().length;
  if (rest > 0) lines.push(style.line(`   and ${counted(rest, 'more cause')}`));
  return brief.length > 0 ? [...lines, ''] : lines;
}
