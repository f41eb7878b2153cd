import type { ReplayResult } from '../../report/report.js';
import { clip, counted, plain } from '../../report/text.js';
import type { Span, Style } from './style.js';

const LONGEST_CELL = 40;

function mark(recurred: boolean | undefined): Exclude<Span, string> {
  if (recurred === undefined) return ['dim', '? unknown'];
  return recurred ? ['red', '✖ occurs '] : ['green', '✔ absent '];
}

/** What happened this time, without the kind that the row has already named. */
function happened({ kind, recurred, changed, message }: ReplayResult): string {
  return clip(recurred && !changed ? message.replace(`${kind}: `, '') : message && `now: ${message}`, 200);
}

export function replayRows(style: Style, results: ReplayResult[]): string[] {
  return results.map((result) =>
    style.whole(
      result.recurred ? ['red', ' ✖ recurs '] : ['green', ' ✔ gone   '],
      ['dim', ` ${result.id}  `],
      ['bold', result.function],
      `   ${result.kind}`,
      result.recurred && !result.changed
        ? `: ${happened(result)}`
        : ['dim', result.message && `; ${happened(result)}`],
    ),
  );
}

/** Which findings occur in the build in which they were found, and which in `against`. */
export function buildTable(style: Style, results: ReplayResult[], against: string): string[] {
  // Escaped first, since that changes the width.
  const cellsOf = (result: ReplayResult) =>
    [result.id, result.function, result.kind].map((text) => clip(plain(text), LONGEST_CELL));
  const headings = ['finding', 'entry', 'kind'];
  const all = [headings, ...results.map(cellsOf)];
  const widths = headings.map((_, column) =>
    all.reduce((most, cells) => Math.max(most, cells[column]?.length ?? 0), 0),
  );
  const padded = (cells: string[]) =>
    cells.map((cell, column) => `  ${cell.padEnd(widths[column] ?? 0)}`).join('');
  return [
    style.whole(` other build: ${against}`),
    '',
    style.whole(['bold', ` original   other    ${padded(headings)}`]),
    ...results.map((result) =>
      style.whole(' ', mark(result.inOriginal), '  ', mark(result.recurred), padded(cellsOf(result)), [
        'dim',
        `  ${happened(result)}`,
      ]),
    ),
    '',
  ];
}

export function replayTally(style: Style, results: ReplayResult[], interrupted: boolean): string {
  const count = (inOriginal: boolean, recurred: boolean) =>
    results.filter((result) => result.inOriginal === inOriginal && result.recurred === recurred).length;
  const builds = [
    [count(true, true), 'in both builds'],
    [count(true, false), 'only in the original'],
    [count(false, true), 'only in the other'],
    [count(false, false), 'in neither'],
  ].flatMap(([number, where]) => (number ? `${number} ${where}` : []));
  return style.whole(
    ` ${interrupted ? 'interrupted: ' : ''}`,
    `${results.filter(({ recurred }) => recurred).length} of ${counted(results.length, 'finding')} recurred`,
    builds.length > 0 ? ` (${builds.join(', ')})` : '',
  );
}
