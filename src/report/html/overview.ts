// The top of the page: the outcome, how much was tested, and the causes in the order to fix them.
import { changeLines } from '../change.js';
import { joinHints } from '../config-hints.js';
import { coverageLine, doubtsOf, someOf } from '../digest.js';
import { markup, type Content, type Markup } from '../markup.js';
import { obstaclesOf, type Obstacle } from '../obstacles.js';
import type { Report } from '../report.js';
import { counted } from '../text.js';
import { tally, unexaminedText } from '../verdicts.js';
import { copyable, sentence } from './parts.js';

export function outcome(report: Report): Markup {
  const fresh = report.findings.filter(({ state }) => state === 'new');
  const causes = new Set(fresh.map(({ group }) => group)).size;
  const isWhole = report.complete && !report.unexamined;
  const look = fresh.length > 0 ? 'failed' : isWhole ? 'passed' : 'untested';
  const lead =
    fresh.length > 0
      ? `${counted(causes, 'cause')} behind ${counted(fresh.length, 'new finding')}`
      : `No new finding${isWhole ? '' : ' so far'}`;
  return markup`<p class="outcome ${look}"><strong>${lead}</strong>
${tally(report)}.
${!!report.unexamined && `${unexaminedText(report)}.`}
${!report.complete && 'This run did not finish; these are its results so far.'}</p>`;
}

const describe = ({ text, entries }: Obstacle) =>
  sentence(`${counted(entries.length, 'entry', 'entries')}, since ${text}.`);

export function howMuchTested(report: Report): Markup {
  const chosen = report.functions.filter(({ status }) => status !== 'skipped');
  const tested = chosen.filter(({ status }) => status === 'passed' || status === 'failed').length;
  const reached = (report.coverage?.binaries ?? []).filter(({ total }) => total > 0);
  const share = (of: 'reached' | 'total') => reached.reduce((sum, binary) => sum + binary[of], 0);
  const code =
    reached.length > 0 ? `${Math.floor((100 * share('reached')) / share('total'))}% of the code: ` : '';
  const [largest] = obstaclesOf(report);
  return markup`<div class="card" id="tested"><p><strong>${tested} of ${counted(chosen.length, 'entry', 'entries')} tested.</strong>
${report.coverage && `${code}${coverageLine(report)}.`}</p>
${changeLines(report.change).map((line) => markup`<p>${line}.</p>`)}
${doubtsOf(report).map((doubt) => markup`<p><strong>Warning:</strong> ${doubt}</p>`)}
${largest && markup`<p>The largest obstacle: ${describe(largest)} <a href="#obstacles">What would help</a></p>`}</div>`;
}

export function obstacles(report: Report): Content {
  const items = obstaclesOf(report).map(
    (one) =>
      markup`<li>${describe(one)} <code class="dim">${someOf(
        one.entries.map(({ name }) => name),
        4,
      )}</code></li>`,
  );
  const hints = joinHints(report.functions);
  return (
    items.length > 0 &&
    markup`<div class="card"><ul>${items}</ul>${hints && copyable('For the config file', 'Copy lines', hints, hints)}</div>`
  );
}
