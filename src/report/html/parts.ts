import { titleOf } from '../digest.js';
import { markup, type Content, type Markup } from '../markup.js';
import { severityOf } from '../rank.js';
import type { Finding } from '../report.js';
import { clip, CODE_SPAN } from '../text.js';
import type { Verdict } from '../verdicts.js';

/** In the order of the map. The marks tell verdicts apart where colour does not. */
export const MARKS: Record<Verdict, string> = {
  failed: '✖',
  accepted: '≈',
  unexercised: '?',
  untested: '○',
  passed: '✔',
  skipped: '–',
};

export function badge(look: string, text: string): Markup {
  return markup`<span class="badge ${look}">${text}</span>`;
}

export function verdictBadge(verdict: Verdict): Markup {
  return badge(verdict, `${MARKS[verdict]} ${verdict}`);
}

/** A sentence in which only `code spans` keep their meaning. */
export function sentence(text: string): Content {
  return text.split(CODE_SPAN).map((part, index) => (index % 2 === 1 ? markup`<code>${part}</code>` : part));
}

export function section(id: string, title: string, content: Content): Markup {
  return markup`<section id="${id}"><h2>${title}</h2>\n${content}</section>\n`;
}

export function table(head: Content, rows: Content): Markup {
  return markup`<div class="card scroll"><table><thead><tr>${head}</tr></thead><tbody>\n${rows}</tbody></table></div>`;
}

/** The attributes that the page's filters read. */
export function filterFacts(verdict: Verdict, name: string, isPublic: boolean, findings: Finding[]): Markup {
  const words = [name, ...findings.map((finding) => clip(titleOf(finding), 200))].join(' ').toLowerCase();
  const severities = findings.map(severityOf).join(' ');
  return markup`data-verdict="${verdict}" data-public="${String(isPublic)}" data-severities="${severities}" data-words="${words}"`;
}
