import { basename } from 'node:path';
import { binaryName, caveatsOf, reachedOf } from '../../report/coverage-text.js';
import { describeFrame } from '../../report/frames.js';
import type { Report } from '../../report/report.js';
import { clip, counted } from '../../report/text.js';

const BINARIES_SHOWN = 4;

/** How much of each binary was reached, and the largest part that was not. */
export function reachLines({ coverage }: Report): string[] {
  if (!coverage) return [];
  const { binaries = [], unmeasured = [], unreached: [part] = [] } = coverage;
  const rows = [
    ...binaries.map(
      (one) => `${binaryName(one.path, coverage)}: ${[reachedOf(one), ...caveatsOf(one)].join('; ')}`,
    ),
    ...unmeasured.map(({ path, reason }) => `${binaryName(path, coverage)}: not measured, since ${reason}`),
  ];
  const more = rows.length - BINARIES_SHOWN;
  const lines = more > 0 ? [...rows.slice(0, BINARIES_SHOWN), `${more} more in the report`] : rows;
  if (!part) return lines;
  const near = part.entry ? ` near ${clip(part.entry.name, 40)}` : '';
  const place = describeFrame({ ...part.branch, file: part.branch.file && basename(part.branch.file) });
  return [...lines, `never reached: ${counted(part.blocks, 'block')}${near}, behind ${place}`];
}
