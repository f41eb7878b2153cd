// What is said of a cause as a whole, which must be true of each of its findings. Nothing here is escaped yet.
import { groupBy, someOf, titleOf, type Group } from './digest.js';
import { blamedFrame, describeFrame } from './frames.js';
import type { Finding } from './report.js';
import { clip } from './text.js';

const TITLE = 140;
const GAP = '…';

/** The words that all the texts begin with and end with. */
function commonWords(texts: string[]): string {
  const [first = [], ...others] = texts.map((text) => text.split(/\s+/));
  const shortest = Math.min(first.length, ...others.map(({ length }) => length));
  const isShared = (at: number) => others.every((words) => words.at(at) === first.at(at));
  let [start, end] = [0, 0];
  while (start < shortest && isShared(start)) start++;
  while (start + end < shortest && isShared(-1 - end)) end++;
  const [head, tail] = [first.slice(0, start).join(' '), first.slice(first.length - end).join(' ')];
  // Half of a remark in brackets says nothing.
  const parts = [head.replace(/ ?\([^)]*$/, ''), GAP, tail.replace(/^[^(]*\) ?/, '')];
  return parts.filter(Boolean).join(' ');
}

/** Its findings' title or, where they differ, as much of it as they share. */
export function causeTitle(cause: Group<Finding>): string {
  const titles = [...new Set(cause.map(titleOf))];
  const kinds = [...new Set(cause.map(({ kind }) => kind))];
  if (titles.length === 1) return titles[0]!;
  if (kinds.length > 1) return kinds.join(' or ');
  const common = commonWords(titles);
  return common === `${kinds[0]}: ${GAP}` ? kinds[0]! : common;
}

/** Whether the first finding's advice is that of all the others too. */
export const sharesAdvice = ([first, ...others]: Group<Finding>): boolean =>
  others.every(({ explanation }) => explanation?.cause === first.explanation?.cause);

/** Empty unless all of them struck there. */
function placeOf(cause: Group<Finding>): string {
  const [place, another] = new Set(
    cause.map(({ frames }) => blamedFrame(frames)).map((one) => one && describeFrame(one)),
  );
  return place && !another ? ` at ${place}` : '';
}

/** The entries and the fault. Where that is the same for two causes, also the place, and then the id. */
export function headlinesOf(causes: Group<Finding>[]): string[] {
  const details = [placeOf, ([{ id }]: Group<Finding>) => ` (${id})`];
  const brief = causes.map(
    (cause) =>
      `${someOf(
        cause.map((one) => clip(one.function, 60)),
        3,
      )}: ${clip(causeTitle(cause), TITLE)}`,
  );
  return details.reduce((headlines, detailOf) => {
    const alike = groupBy(headlines, String);
    return headlines.map((text, at) => (alike.get(text)!.length > 1 ? text + detailOf(causes[at]!) : text));
  }, brief);
}
