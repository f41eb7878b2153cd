// What a run with `--since` says of the change.
import type { ChangeReport, FileLines } from './change-report.js';
import { groupBy, someOf } from './digest.js';
import { counted } from './text.js';

const MOST_NAMED = 6;

export const byFile = (lines: { file: string; line: number }[]): FileLines[] =>
  [...groupBy(lines, ({ file }) => file)].map(([file, own]) => ({
    file,
    lines: own.map(({ line }) => line),
  }));

const eachLine = (files: FileLines[]) =>
  files.flatMap(({ file, lines }) => lines.map((line) => ({ file, line })));

/** For shards: a line was reached if any of them reached it. */
export function joinChanges(changes: ChangeReport[]): ChangeReport | undefined {
  const [first] = changes;
  if (!first) return undefined;
  const keyOf = ({ file, line }: { file: string; line: number }) => `${line} ${file}`;
  const reached = new Set(changes.flatMap((change) => eachLine(change.reached).map(keyOf)));
  const mapped = eachLine([...first.reached, ...first.unreached]).sort((one, other) => one.line - other.line);
  const shares = changes.flatMap(({ share }) => share ?? []);
  return {
    ...first,
    share:
      shares.length === changes.length ? shares.reduce((sum, one) => sum + one) / shares.length : undefined,
    entries: [...new Set(changes.flatMap(({ entries }) => entries))],
    reached: byFile(mapped.filter((one) => reached.has(keyOf(one)))),
    unreached: byFile(mapped.filter((one) => !reached.has(keyOf(one)))),
  };
}

const countOf = (files: FileLines[]) => files.reduce((sum, { lines }) => sum + lines.length, 0);

/** `src/a.c:3-5` for each run of lines. */
const rangesOf = (files: FileLines[]) =>
  files.flatMap(({ file, lines }) => {
    const all = new Set(lines);
    const ends = lines.filter((line) => !all.has(line + 1));
    const starts = lines.filter((line) => !all.has(line - 1));
    return starts.map((start, at) => `${file}:${start}${ends[at] === start ? '' : `-${ends[at]}`}`);
  });

/** Plain sentences without their full stops. */
export function changeLines(change: ChangeReport | undefined): string[] {
  if (!change) return [];
  const { since, mappedBy, entries, share, reached, unreached, unmapped, unknown = [] } = change;
  const listed = (title: string, files: FileLines[]) =>
    files.length > 0 ? [`${title}: ${someOf(rangesOf(files), MOST_NAMED)}`] : [];
  const total = counted(countOf(reached) + countOf(unreached), 'changed line');
  const verb = mappedBy === 'symbols' ? 'lie in functions that were reached' : 'reached';
  const effort = share === undefined ? 'most nearly by' : `with ${Math.round(100 * share)}% of the search on`;
  const through = entries.length > 0 ? `, ${effort} ${someOf(entries, MOST_NAMED)}` : '';
  return [
    mappedBy
      ? `Since ${since}: ${countOf(reached)} of ${total} ${verb}${through}`
      : `No change since ${since} was found in the binary, so this was an ordinary run`,
    ...listed('Changed and never reached', unreached),
    ...listed('Changed and not found in the binary', unmapped),
    ...(unknown.length > 0
      ? [`Changed, but the clone lacks the old commit: ${someOf(unknown, MOST_NAMED)}`]
      : []),
  ];
}
