import { causesOf, titleOf, USE, type Group } from '../digest.js';
import { adviceOf, circumstances, replayCommand } from '../finding-facts.js';
import { describeFrame } from '../frames.js';
import { headlinesOf, sharesAdvice } from '../headlines.js';
import { SEVERITY_NAMES } from '../kinds.js';
import { lines, markup, type Content, type Markup } from '../markup.js';
import { severityOf } from '../rank.js';
import type { Evidence, Finding, Frame, Results } from '../report.js';
import type { Sources } from '../sources.js';
import { clip, counted } from '../text.js';
import type { JudgedEntry } from '../verdicts.js';
import { badge, copyable, sentence, verdictBadge } from './parts.js';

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

function folded(title: string, text: string | undefined): Content {
  return !!text && markup`<details><summary>${title}</summary><pre>${lines(text)}</pre></details>`;
}

function body(finding: Finding, evidence: Evidence | undefined, sources: Sources): Content {
  const { id, frames, stacks = [], message, nativeFunction, detector } = finding;
  const inExport =
    nativeFunction && nativeFunction !== finding.function ? [`in the native export ${nativeFunction}`] : [];
  const command = replayCommand(id);
  return [
    markup`<div class="row"><p class="dim">${[...circumstances(finding), ...inExport].join(' · ')}</p>
<span><a href="#finding-${id}"><code>${id}</code></a> <button type="button" class="scripted" hidden aria-live="polite" data-link="finding-${id}">Copy link</button></span></div>`,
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
  const { use, state } = finding;
  const severity = severityOf(finding);
  return markup`${use && badge(use, USE[use])} ${badge(severity, SEVERITY_NAMES[severity])} ${state === 'accepted' && verdictBadge('accepted')}`;
}

/** All that a search should find it by, and what the other filters read. */
function filterFacts(finding: Finding, names: string[]): Markup {
  const {
    id,
    group,
    kind,
    frames,
    stacks = [],
    explanation,
    nativeFunction,
    metIn,
    use,
    state,
    reach,
  } = finding;
  const places = [...frames, ...stacks.flatMap((one) => one.frames)].map(describeFrame);
  const words = [
    id,
    group,
    kind,
    ...names,
    nativeFunction,
    metIn,
    clip(titleOf(finding), 500),
    explanation?.cause,
  ];
  return markup`data-verdict="${state === 'new' ? 'failed' : 'accepted'}" data-use="${use}" data-severity="${severityOf(finding)}"
data-public="${String(reach === 'public')}" data-words="${[...new Set([...words, ...places])].join(' ').toLowerCase()}"`;
}

const anchorOf = ([first]: Group<Finding>) => `cause-${first.causeNumber}`;

/** The causes in the order to fix them, a line each. */
export function causeList({ report }: Results): Content {
  const all = causesOf(report.findings);
  const headlines = headlinesOf(all);
  const items = all.map((cause, at) => {
    const { causeNumber, explanation } = cause[0];
    return markup`<li value="${causeNumber}" data-cause="${anchorOf(cause)}"><a href="#${anchorOf(cause)}">${headlines[at]}</a>
${badges(cause[0])}<span class="dim why">${explanation && sharesAdvice(cause) && sentence(explanation.cause)}</span></li>\n`;
  });
  return all.length > 0 && markup`<ol class="card ranked">${items}</ol>`;
}

/** Each cause with its most telling finding open, and its other symptoms folded. */
export function causes({ report, evidence }: Results, entries: JudgedEntry[], sources: Sources): Content {
  const reaching = new Map<Finding, JudgedEntry['entry'][]>(report.findings.map((finding) => [finding, []]));
  for (const { entry, findings } of entries)
    for (const finding of findings) reaching.get(finding)?.push(entry);
  const item = (finding: Finding, index: number, [first = finding]: Finding[]) => {
    const { id, function: name } = finding;
    const signature = reaching.get(finding)!.find((entry) => entry.name === name)?.signature;
    const names = [...new Set([name, ...reaching.get(finding)!.map((entry) => entry.name)])];
    const differs = titleOf(finding) !== titleOf(first);
    return markup`<details class="finding" id="finding-${id}" ${filterFacts(finding, names)} ${index === 0 && 'open'}>
<summary><code><strong>${name}</strong> ${signature}</code> ${badges(finding).source !== badges(first).source && badges(finding)}
${differs && markup`<code class="dim">${clip(titleOf(finding), TITLE)}</code>`}</summary>
${names.length > 1 && markup`<p class="dim">Also reached through <code>${names.slice(1).join(', ')}</code></p>`}
${body(finding, evidence.get(id), sources)}</details>\n`;
  };
  const all = causesOf(report.findings);
  const headlines = headlinesOf(all);
  return all.map((findings, at) => {
    const [first] = findings;
    return markup`<details class="cause" id="${anchorOf(findings)}" ${at < CAUSES_OPEN && first.state === 'new' && 'open'}>
<summary><strong>${first.causeNumber}.</strong> <code>${headlines[at]}</code> ${badges(first)}
<span class="dim size">${counted(findings.length, 'finding')}</span></summary>
${findings.map(item)}</details>\n`;
  });
}
