import { causesOf, someOf, titleOf, type Group } from '../digest.js';
import { adviceOf, circumstances, replayCommand } from '../finding-facts.js';
import { describeFrame } from '../frames.js';
import { SEVERITY_NAMES } from '../kinds.js';
import { lines, markup, type Content, type Markup } from '../markup.js';
import { severityOf } from '../rank.js';
import type { Evidence, Finding, Frame, Results } from '../report.js';
import type { Sources } from '../sources.js';
import { clip, counted, json } from '../text.js';
import type { JudgedEntry } from '../verdicts.js';
import { badge, filterFacts, sentence, verdictBadge } from './parts.js';

const CAUSES_OPEN = 3;
const FRAMES_WITH_SOURCE = 3;
const LINES_AROUND = 2;
const OUTPUT_CHARACTERS = 2000;
const TITLE = 160;

function sourceAround(frame: Frame, sources: Sources): Markup | undefined {
  const { line } = frame;
  const file = sources.fileOf(frame);
  const all = file ? sources.linesOf(file) : [];
  if (!line || line > all.length) return undefined;
  const first = Math.max(1, line - LINES_AROUND);
  const rows = all.slice(first - 1, line + LINES_AROUND).map((text, index) => {
    // In pieces, or C++'s leading `::` would be spelt out as a log command. After the number it is none.
    const row = markup`<i>${first + index}</i>${clip(text, 240)
      .split(/(?<=:)/)
      .map(lines)}`;
    return first + index === line ? markup`<mark>${row}</mark>` : markup`<span>${row}</span>`;
  });
  return markup`<pre class="source">${rows}</pre>`;
}

function stack(title: string, frames: Frame[], sources: Sources): Content {
  let room = FRAMES_WITH_SOURCE;
  const items = frames.map((frame) => {
    const source = room > 0 && sourceAround(frame, sources);
    if (source) room--;
    const found = sources.fileOf(frame);
    const file = (found && sources.inRepository(found)) ?? frame.file;
    return markup`<li><code>${describeFrame({ ...frame, file })}</code>${source}</li>`;
  });
  return frames.length > 0 && markup`<h3>${title}</h3><ol class="stack">${items}</ol>`;
}

/** What is shown has its control characters spelt out, so the button holds the exact text, as JSON. */
function copyable(title: string, label: string, shown: string, copied: string): Markup {
  const button = markup`<button type="button" class="scripted" hidden aria-live="polite" data-copy="${json(copied).trimEnd()}">${label}</button>`;
  return markup`<div class="row"><h3>${title}</h3>${button}</div><pre>${lines(shown.trimEnd())}</pre>`;
}

function folded(title: string, text: string | undefined): Content {
  return !!text && markup`<details><summary>${title}</summary><pre>${lines(text)}</pre></details>`;
}

function body(finding: Finding, evidence: Evidence | undefined, sources: Sources): Content {
  const { id, frames, stacks = [], message, nativeFunction, detector } = finding;
  const inExport =
    nativeFunction && nativeFunction !== finding.function ? [`in the native export ${nativeFunction}`] : [];
  const command = replayCommand(id);
  return [
    markup`<p class="dim">${[...circumstances(finding), ...inExport].join(' · ')}</p>`,
    (message.length > TITLE / 2 || message.includes('\n')) && markup`<pre>${lines(message)}</pre>`,
    adviceOf(finding).map(([label, text]) => markup`<p><strong>${label}:</strong> ${sentence(text)}</p>`),
    evidence && copyable('Script', 'Copy script', evidence.excerpt, evidence.script),
    stack('Stack', frames, sources),
    stacks.map((further) => stack(further.title, further.frames, sources)),
    copyable(
      `Run it ${detector ? 'with its detector' : 'again'}, from the output folder`,
      'Copy command',
      command,
      command,
    ),
    folded('The whole script', evidence?.script.trimEnd()),
    folded('The end of its output', evidence?.output.trimEnd().slice(-OUTPUT_CHARACTERS)),
  ];
}

function badges(finding: Finding): Markup {
  const severity = severityOf(finding);
  const reach = finding.reach === 'public' && badge('public', 'public');
  return markup`${badge(severity, SEVERITY_NAMES[severity])} ${reach} ${finding.state === 'accepted' && verdictBadge('accepted')}`;
}

/** Each cause, and within it each finding. */
export function causes({ report, evidence }: Results, entries: JudgedEntry[], sources: Sources): Content {
  const signatures = new Map(
    entries.flatMap(({ entry, findings }) =>
      findings.filter((one) => one.function === entry.name).map((one) => [one, entry.signature] as const),
    ),
  );
  const item = (finding: Finding, index: number, [first = finding]: Finding[]) => {
    const { id, function: name, state, reach } = finding;
    const facts = filterFacts(state === 'new' ? 'failed' : 'accepted', name, reach === 'public', [finding]);
    const differs = titleOf(finding) !== titleOf(first);
    return markup`<details class="finding" id="finding-${id}" ${facts} ${index === 0 && 'open'}>
<summary><code><strong>${name}</strong> ${signatures.get(finding)}</code> ${badges(finding).source !== badges(first).source && badges(finding)}
${differs && markup`<code class="dim">${clip(titleOf(finding), TITLE)}</code>`}</summary>
${body(finding, evidence.get(id), sources)}</details>\n`;
  };
  const cause = (findings: Group<Finding>, index: number) => {
    const [first] = findings;
    const names = findings.map((finding) => finding.function);
    return markup`<details class="cause" ${index < CAUSES_OPEN && first.state === 'new' && findings.length <= 10 && 'open'}>
<summary>${badges(first)} <code>${clip(titleOf(first), TITLE)}</code>
<span class="dim">${findings.length > 1 && `${counted(findings.length, 'finding')} `}in ${someOf(names, 4)}</span></summary>
${findings.map(item)}</details>\n`;
  };
  return causesOf(report.findings).map(cause);
}
