import { coverageTables, type CoverageTable } from '../coverage-text.js';
import { coverageLine } from '../digest.js';
import { markup, type Content, type Markup } from '../markup.js';
import type { Report } from '../report.js';
import { table } from './parts.js';
import { plot } from './plot.js';

function captioned({ caption, headings, quoted, rows }: CoverageTable): Markup {
  const cell = (text: string, at: number) =>
    markup`<td>${text && quoted.includes(headings[at]!) ? markup`<code>${text}</code>` : text}</td>`;
  const head = headings.map((heading) => markup`<th>${heading}</th>`);
  const body = rows.map((row) => markup`<tr>${row.map(cell)}</tr>\n`);
  return markup`<p class="dim">${caption}</p>${table(head, body)}`;
}

export function coverageSection(report: Report): Content {
  const { coverage, totals } = report;
  return (
    coverage && [
      markup`<div class="card"><p>${coverageLine(report)}.</p>${plot(coverage, totals.searchSeconds)}</div>`,
      coverageTables(coverage).map(captioned),
    ]
  );
}
