import { lines, markup, type Content, type Markup } from '../markup.js';
import { CODE_SPAN, json } from '../text.js';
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
  return markup`<section id="${id}"><h2>${title} <span class="dim count"></span></h2>\n${content}</section>\n`;
}

export function table(head: Content, rows: Content): Markup {
  return markup`<div class="card scroll"><table><thead><tr>${head}</tr></thead><tbody>\n${rows}</tbody></table></div>`;
}

/** What is shown has its control characters spelt out, so the button holds the exact text, as JSON. */
export function copyable(title: string, label: string, shown: string, copied: string): Markup {
  const button = markup`<button type="button" class="scripted" hidden aria-live="polite" data-copy="${json(copied).trimEnd()}">${label}</button>`;
  return markup`<div class="row"><h3>${title}</h3>${button}</div><pre>${lines(shown.trimEnd())}</pre>`;
}
