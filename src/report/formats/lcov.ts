import type { LineCoverage } from '../coverage.js';
import type { Format } from '../output-file.js';
import { plain } from '../text.js';

/** A breakpoint is hit only once, so each count is 0 or 1. */
function recordOf(file: string, lines: Map<number, boolean>): string[] {
  const sorted = [...lines].sort(([one], [other]) => one - other);
  return [
    'TN:',
    `SF:${plain(file)}`,
    ...sorted.map(([line, isReached]) => `DA:${line},${Number(isReached)}`),
    `LF:${sorted.length}`,
    `LH:${sorted.filter(([, isReached]) => isReached).length}`,
    'end_of_record',
  ];
}

const render = (files: LineCoverage): string =>
  [...files.keys()]
    .sort()
    .map((file) => `${recordOf(file, files.get(file)!).join('\n')}\n`)
    .join('');

export const lcovReport: Format = ({ lines }) =>
  lines?.size ? [{ path: 'coverage.lcov', optional: true, render: () => render(lines) }] : [];
