import { createHash } from 'node:crypto';
import {
  duration,
  environmentFacts,
  groupBy,
  fixedEntries,
  roughly,
  targetName,
  UNSEEN,
  unseenEntries,
} from '../digest.js';
import { coverageSection } from '../html/coverage.js';
import { byVerdict, entryMap, entryTable, filters } from '../html/entries.js';
import { causeList, causes } from '../html/finding.js';
import { howMuchTested, obstacles, outcome } from '../html/overview.js';
import { section, sentence, table } from '../html/parts.js';
import { SCRIPT } from '../html/script.js';
import { STYLE } from '../html/style.js';
import { lines, markup, Markup, type Content } from '../markup.js';
import { noteKindOf } from '../note-kinds.js';
import type { Format } from '../output-file.js';
import type { Report, Results } from '../report.js';
import type { Sources } from '../sources.js';
import { clip } from '../text.js';
import { judgeEntries } from '../verdicts.js';

const allowed = (content: string) => `'sha256-${createHash('sha256').update(content).digest('base64')}'`;

function fixed(report: Report): Content {
  const rows = fixedEntries(report).map(
    (one) =>
      markup`<tr><td><code>${one.function}</code></td><td>${one.kind}</td><td>${one.reason}</td></tr>\n`,
  );
  return (
    rows.length > 0 && [
      markup`<p>These no longer occur. Remove them from <code>${report.baseline?.file}</code>, so that their return fails the run.</p>`,
      table(markup`<th>Function</th><th>Kind</th><th>Was accepted because</th>`, rows),
    ]
  );
}

function unseen(report: Report): Content {
  const rows = unseenEntries(report).map(
    (one) => markup`<tr><td><code>${one.function}</code></td><td>${one.kind}</td><td>${one.why}</td></tr>\n`,
  );
  return (
    rows.length > 0 && [
      markup`<p>${UNSEEN}</p>`,
      table(markup`<th>Function</th><th>Kind</th><th>Why</th>`, rows),
    ]
  );
}

function notes({ report, evidence }: Results): Content {
  const kinds = [...groupBy(report.notes, (note) => note.kind)].map(([kind, group]) => {
    const { title, cause, fix } = noteKindOf(kind);
    const items = group.map(({ id, function: name, message }) => {
      const excerpt = evidence.get(id)?.excerpt.trimEnd();
      return markup`<li><code><strong>${name}</strong></code> ${sentence(clip(message, 500))}${excerpt && markup`<pre>${lines(excerpt)}</pre>`}</li>\n`;
    });
    return markup`<details class="card"><summary>${title} <span class="dim">${kind} (${group.length})</span></summary>
<p>${sentence(`${cause} ${fix}`)}</p><ul>${items}</ul></details>\n`;
  });
  return kinds.length > 0 && [markup`<p class="dim">Worth a look, but no proven fault.</p>`, kinds];
}

function environment(report: Report): Markup {
  const binaries = report.environment.binaries.map(
    ({ path, sha256 }) => markup`<p><code>${path}</code> <span class="dim">SHA-256 ${sha256}</span></p>`,
  );
  return markup`<div class="card">${environmentFacts(report).map((fact) => markup`<p>${fact}</p>`)}${binaries}</div>`;
}

function render(results: Results, sources: Sources): string {
  const { report } = results;
  const { target, seed, totals, coverage, shard } = report;
  const entries = byVerdict(judgeEntries(report));
  const parts: [id: string, title: string, content: Content][] = [
    ['causes', 'Causes', causeList(results)],
    ['findings', 'Findings', report.findings.length > 0 && causes(results, entries, sources)],
    ['fixed', 'Fixed', fixed(report)],
    ['not-seen', 'Not seen', unseen(report)],
    ['map', 'Map', entryMap(entries)],
    ['obstacles', 'Obstacles', obstacles(report)],
    ['coverage', 'Coverage', coverageSection(report)],
    ['notes', 'Notes', notes(results)],
    ['entries', 'Entries', entryTable(entries, !!coverage)],
    ['environment', 'Environment', environment(report)],
  ];
  const shown = parts.filter(([, , content]) => content);
  const facts = [
    'binding-fuzz',
    `seed ${seed}`,
    duration(totals.searchSeconds),
    `${roughly(totals.calls)} calls`,
  ];
  if (shard) facts.push(`shard ${shard.index} of ${shard.count}`);
  // Should any text ever get through as markup, the policy still lets nothing run or load.
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${allowed(STYLE)}; script-src ${allowed(SCRIPT)}`;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>binding-fuzz: ${targetName(target)}</title><style>${new Markup(STYLE)}</style></head>
<body><header><div><h1>${targetName(target)}</h1><span class="dim">${facts.join(' · ')}</span></div>
<nav aria-label="Sections">${shown.map(([id, title]) => markup`<a href="#${id}">${title}</a>`)}
<button type="button" id="theme" class="scripted" hidden>Light or dark</button></nav></header>
<main>${outcome(report)}${howMuchTested(report)}
${filters(entries)}${shown.map((part) => section(...part))}</main>
<script>${new Markup(SCRIPT)}</script></body></html>\n`.source;
}

export const htmlReport: Format = (results, sources) => [
  { path: 'report.html', render: () => render(results, sources) },
];
