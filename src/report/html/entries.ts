import { wiringOf } from '../cuda-wiring.js';
import { SEVERITIES } from '../../detect/crash/kinds.js';
import { groupBy, roughly, USE } from '../digest.js';
import { SEVERITY_NAMES } from '../kinds.js';
import { markup, type Markup } from '../markup.js';
import { severityOf } from '../rank.js';
import { USES } from '../report.js';
import { clip } from '../text.js';
import { excuseOf, type JudgedEntry } from '../verdicts.js';
import { MARKS, table, verdictBadge } from './parts.js';

/** By verdict, and the failed ones by their causes. */
export function byVerdict(entries: JudgedEntry[]): JudgedEntry[] {
  const causeOf = ({ findings }: JudgedEntry) => findings[0]?.causeNumber ?? 0;
  return Object.keys(MARKS).flatMap((wanted) =>
    entries.filter(({ verdict }) => verdict === wanted).sort((one, other) => causeOf(one) - causeOf(other)),
  );
}

/** An entry with findings is shown just when one of them is, so that the parts of the page never disagree. */
function filterFacts({ entry, verdict, findings }: JudgedEntry): Markup {
  const words = `${entry.name} ${entry.reason ?? ''} ${entry.obstacle ?? entry.refusal ?? ''}`;
  return markup`data-findings="${findings.map(({ id }) => `finding-${id}`).join(' ')}" data-verdict="${verdict}"
data-public="${String(entry.surface === 'public')}" data-words="${clip(words, 500).toLowerCase()}"`;
}

export function filters(entries: JudgedEntry[]): Markup {
  const findings = entries.flatMap((judged) => judged.findings);
  const choice = <Value extends string>(name: string, values: Value[], names: Record<Value, string>) =>
    values.length > 0 &&
    markup`<select name="${name}" aria-label="${name}"><option value="">any ${name}</option>
${values.map((value) => markup`<option value="${value}">${names[value]}</option>`)}</select>`;
  const uses = USES.filter((use) => findings.some((finding) => finding.use === use));
  const severities = SEVERITIES.filter((severity) => findings.some((one) => severityOf(one) === severity));
  // An entry that failed may also have accepted findings, which need their box.
  const verdicts = new Set([
    ...entries.map(({ verdict }) => verdict),
    ...findings.flatMap(({ state }) => (state === 'accepted' ? state : [])),
  ]);
  const boxes = [...verdicts].map(
    (verdict) =>
      markup`<label><input type="checkbox" name="verdict" value="${verdict}" checked> ${verdictBadge(verdict)} <span class="count"></span></label>`,
  );
  const hasPublic =
    entries.some(({ entry }) => entry.surface === 'public') ||
    findings.some(({ reach }) => reach === 'public');
  return markup`<form id="filters" class="card scripted" role="search" autocomplete="off" hidden>
<input type="search" name="text" aria-label="Search" placeholder="Search names, messages, frames, kinds and ids (press /)">
${choice('use', uses, USE)}${choice('severity', severities, SEVERITY_NAMES)}
${hasPublic && markup`<label><input type="checkbox" name="public" value="1"> public API only</label>`}
<fieldset aria-label="Verdicts">${boxes}<span id="shown" class="dim" role="status"></span></fieldset>
</form>
<p id="nothing" class="outcome untested" hidden><strong></strong><a href="#" id="unfilter">Show everything</a></p>\n`;
}

export function entryMap(entries: JudgedEntry[]): Markup {
  const spellings = groupBy(entries, ({ entry }) => entry.name);
  const tiles = entries.map((judged, index) => {
    const { entry, verdict, findings } = judged;
    const target = findings[0] ? `finding-${findings[0].id}` : `entry-${index}`;
    const label = `${entry.name} (${entry.surface}): ${verdict}`;
    const twin = entry.surface === 'native' && spellings.get(entry.name)?.length !== 1;
    return markup`<a class="${verdict}" href="#${target}" title="${label}" aria-label="${label}" ${filterFacts(judged)}>${MARKS[verdict]} ${clip(entry.name, 48)}${twin && ' (native)'}</a>\n`;
  });
  return markup`<div class="card map" role="group" aria-label="Entries; the arrow keys move between them">${tiles}</div>`;
}

export function entryTable(entries: JudgedEntry[], withBlocks: boolean): Markup {
  const rows = entries.map((judged, index) => {
    const { entry, verdict, findings } = judged;
    const links = findings.map(
      ({ id, kind, causeNumber }) => markup` <a href="#finding-${id}">cause ${causeNumber}: ${kind}</a>`,
    );
    const numbers = [entry.calls, entry.accepted, ...(withBlocks ? [entry.blocks] : [])];
    return markup`<tr id="entry-${index}" tabindex="-1" ${filterFacts(judged)}><th scope="row"><code><strong>${entry.name}</strong>
<span class="dim">${clip(entry.signature ?? '', 300)}</span></code></th>
<td>${verdictBadge(verdict)}${links} <span class="dim">${[clip(excuseOf(judged), 300), verdict !== 'skipped' && wiringOf(entry)].filter(Boolean).join('; ')}</span></td><td class="wide">${entry.surface}</td>
${numbers.map((count) => markup`<td class="number wide">${count !== undefined && roughly(count)}</td>`)}</tr>\n`;
  });
  const numbers = ['Calls', 'Accepted', ...(withBlocks ? ['Blocks'] : [])];
  const head = markup`<th>Entry</th><th>Verdict</th><th class="wide">Surface</th>${numbers.map((name) => markup`<th class="number wide">${name}</th>`)}`;
  return table(head, rows);
}
