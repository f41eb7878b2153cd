import { duration, roughly } from '../digest.js';
import { markup, type Markup } from '../markup.js';
import type { Report } from '../report.js';

const WIDTH = 1000;
const HEIGHT = 220;
const [LEFT, RIGHT, TOP, BOTTOM] = [56, WIDTH - 28, 12, HEIGHT - 28];
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** A round number that is no smaller and whose quarters are whole. */
function ceilingOf(count: number): number {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(Math.max(count, 1) / 16)));
  return Math.max(1, Math.ceil(count / 4 / unit)) * unit * 4;
}

/** Blocks reached over the search. */
export function plot({ blocks, timeline }: NonNullable<Report['coverage']>, searchSeconds: number): Markup {
  const end = Math.max(searchSeconds, timeline.at(-1)?.seconds ?? 0) || 1;
  const top = ceilingOf(Math.max(blocks, timeline.at(-1)?.blocks ?? 0));
  const x = (share: number) => Math.round(LEFT + share * (RIGHT - LEFT));
  const y = (share: number) => Math.round(BOTTOM - share * (BOTTOM - TOP));
  // One point for each column bounds the size of a long night's plot.
  const columns = new Map(timeline.map((point) => [x(point.seconds / end), y(point.blocks / top)]));
  const path = `M${LEFT} ${BOTTOM}${[...columns].map(([across, up]) => `H${across}V${up}`).join('')}H${RIGHT}`;
  const axes = TICKS.map(
    (share) => markup`<line x1="${LEFT}" x2="${RIGHT}" y1="${y(share)}" y2="${y(share)}"/>
<text x="${LEFT - 8}" y="${y(share) + 4}" text-anchor="end">${roughly(share * top)}</text>
<text x="${x(share)}" y="${HEIGHT - 6}" text-anchor="middle">${duration(share * end)}</text>`,
  );
  return markup`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="Blocks reached over time: ${blocks} after ${duration(end)}">
${axes}<path class="area" d="${path}V${BOTTOM}Z"/><path class="curve" d="${path}"/></svg>`;
}
