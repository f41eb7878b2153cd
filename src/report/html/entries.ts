import { SEVERITIES } from '../../crash/kinds.js';
import { groupBy, roughly } from '../digest.js';
import { SEVERITY_NAMES } from '../kinds.js';
import { lines, markup, type Markup } from '../markup.js';
import { severityOf } from '../rank.js';
import { clip } from '../text.js';
import { excuseOf, type JudgedEntry } from '../verdicts.js';
import { filterFacts, MARKS, table, verdictBadge } from './parts.js';

/** With more entries the map shows marks alone. */
const NAMES_ON_MAP = 150;

export function byVerdict(entries: JudgedEntry[]): JudgedEntry[] {
  return Object.keys(MARKS).flatMap((wanted) => entries.filter(({ verdict }) => verdict === wanted));
}

function factsOf({ entry, verdict, findings }: JudgedEntry): Markup {
  const isPublic = entry.surface === 'public' || findings.some(({ reach }) => reach === 'public');
  return filterFacts(verdict, entry.name, isPublic, findings);
}

export function filters(entries: JudgedEntry[]): Markup {
  const present = new Set(entries.flatMap(({ findings }) => findings.map(severityOf)));
  const severities = SEVERITIES.filter((severity) => present.has(severity)).map(
    (severity) => markup`<option value="${severity}">${SEVERITY_NAMES[severity]}</option>`,
  );
  const groups = groupBy(entries, ({ verdict }) => verdict);
  // An entry that failed may also have accepted findings, which need their box.
  const verdicts = new Set([
    ...entries.map(({ verdict }) => verdict),
    ...entries.flatMap(({ findings }) =>
      findings.flatMap(({ state }) => (state === 'accepted' ? state : [])),
    ),
  ]);
  const boxes = [...verdicts].map(
    (verdict) =>
      markup`<label><input type="checkbox" name="verdict" value="${verdict}" checked> ${verdictBadge(verdict)} ${groups.get(verdict)?.length}</label>`,
  );
  return markup`<form id="filters" class="card scripted" role="search" hidden>
<input type="search" name="text" aria-label="Filter by name or message" placeholder="Filter by name or message (press /)">
<select name="severity" aria-label="Severity"><option value="">any severity</option>${severities}</select>
<label><input type="checkbox" name="public"> public API only</label>
<fieldset aria-label="Verdicts">${boxes}<span id="shown" class="dim" role="status"></span></fieldset>
</form>\n`;
}

export function entryMap(entries: JudgedEntry[]): Markup {
  const dense = entries.length > NAMES_ON_MAP;
  const spellings = groupBy(entries, ({ entry }) => entry.name);
  const tiles = entries.map((judged, index) => {
    const { entry, verdict, findings } = judged;
    const target = findings[0] ? `finding-${findings[0].id}` : `entry-${index}`;
    const label = `${entry.name} (${entry.surface}): ${verdict}`;
    const twin = entry.surface === 'native' && spellings.get(entry.name)?.length !== 1;
    const name = !dense && ` ${clip(entry.name, 48)}${twin ? ' (native)' : ''}`;
    return markup`<a class="${verdict}" href="#${target}" title="${label}" aria-label="${label}" ${factsOf(judged)}>${MARKS[verdict]}${name}</a>\n`;
  });
  return markup`<div class="card map ${dense && 'dense'}" role="group" aria-label="Entries; the arrow keys move between them">${tiles}</div>`;
}

export function entryTable(entries: JudgedEntry[], withBlocks: boolean): Markup {
  const rows = entries.map((judged, index) => {
    const { entry, verdict, findings } = judged;
    const links = findings.map(({ id, kind }) => markup` <a href="#finding-${id}">${kind}</a>`);
    const numbers = [entry.calls, entry.accepted, ...(withBlocks ? [entry.blocks] : [])];
    const hint =
      entry.configHint &&
      markup`<details><summary>For the config file</summary><pre>${lines(entry.configHint)}</pre></details>`;
    return markup`<tr id="entry-${index}" tabindex="-1" ${factsOf(judged)}><th scope="row"><code><strong>${entry.name}</strong>
<span class="dim">${clip(entry.signature ?? '', 300)}</span></code></th><td>${entry.surface}</td>
<td>${verdictBadge(verdict)}${links} <span class="dim">${clip(excuseOf(judged), 300)}</span>${hint}</td>
${numbers.map((count) => markup`<td class="number">${count !== undefined && roughly(count)}</td>`)}</tr>\n`;
  });
  const numbers = ['Calls', 'Accepted', ...(withBlocks ? ['Blocks'] : [])];
  const head = markup`<th>Entry</th><th>Surface</th><th>Verdict</th>${numbers.map((name) => markup`<th class="number">${name}</th>`)}`;
  return table(head, rows);
}
