import { hasWiring, wiringOf } from '../cuda-wiring.js';
import { joinHints } from '../config-hints.js';
import { coverageTables } from '../coverage-text.js';
import { environmentFacts, groupBy, reasonOf, someOf } from '../digest.js';
import { noteKindOf } from '../note-kinds.js';
import type { Format } from '../output-file.js';
import { pagePaths } from '../page-names.js';
import type { Report, Results } from '../report.js';
import { clip, code, fenced, link, prose } from '../text.js';
import { judgeEntries, type JudgedEntry } from '../verdicts.js';
import {
  acceptedSection,
  findingsSection,
  longTable,
  fixedSection,
  overview,
  type Links,
} from './markdown-causes.js';
import { folded, page } from './markdown-finding.js';

const REFUSALS_UNFOLDED = 5;

function notesSection({ report, evidence }: Results): string[] {
  if (report.notes.length === 0) return [];
  const kinds = [...groupBy(report.notes, (note) => note.kind)].map(([kind, notes]) => {
    const { cause, fix } = noteKindOf(kind);
    const items = notes.map(
      ({ id, function: name, message }) =>
        `- ${name === null ? '' : `${code(name)}: `}${prose(clip(message, 500))}` +
        (evidence.has(id) ? ` (${link('repro.cjs', `notes/${id}/repro.cjs`)})` : ''),
    );
    return folded(
      `${kind.replace(/[^\w-]/g, '')} (${notes.length})`,
      `${prose(`${cause} ${fix}`)}\n\n${items.join('\n')}`,
    );
  });
  return ['## Notes', 'Worth a look, but no proven fault.', ...kinds];
}

function unexercisedSection({ functions }: Report): string[] {
  const entries = functions.filter(({ status }) => status === 'unexercised');
  if (entries.length === 0) return [];
  const groups = groupBy(entries, (entry) => entry.obstacle ?? entry.refusal ?? '');
  const refusals = [...groups].map(([refusal, refused]) => {
    const names = refused.map(({ name }) => name);
    return `${someOf(names, 8, code)}: ${refusal ? code(clip(refusal, 300)) : 'no error recorded'}`;
  });
  return [
    '## Unexercised entries',
    'These refused every call, so only their argument checks were tested.',
    ...(groups.size > REFUSALS_UNFOLDED
      ? [folded(`${groups.size} errors`, page(refusals).trimEnd())]
      : refusals),
  ];
}

function configSection({ functions }: Report): string[] {
  const hints = joinHints(functions);
  return hints ? [folded('Lines for the config file', fenced(hints, 'js'))] : [];
}

function coverageSection({ coverage }: Report): string[] {
  const tables = (coverage ? coverageTables(coverage) : []).flatMap(({ caption, headings, quoted, rows }) => {
    const cell = (text: string, at: number) => (text && quoted.includes(headings[at]!) ? code : prose)(text);
    return [
      caption,
      longTable(
        headings,
        rows.map((row) => row.map(cell)),
      ),
    ];
  });
  return tables.length > 0 ? ['## Coverage', ...tables] : [];
}

function entriesSection(report: Report, { name }: Links): string[] {
  const { coverage } = report;
  const withCuda = hasWiring(report);
  const row = ({ entry, verdict }: JudgedEntry) => {
    const reason = reasonOf(entry.reason, entry.deprecated);
    return [
      entry.status === 'failed' ? name(entry.name) : code(entry.name),
      entry.surface,
      verdict === 'failed' ? '**failed**' : verdict + (reason && `: ${prose(reason)}`),
      String(entry.calls),
      String(entry.accepted),
      ...(coverage ? [String(entry.blocks ?? '')] : []),
      ...(withCuda ? [wiringOf(entry)] : []),
      entry.signature ? code(clip(entry.signature, 200)) : '',
    ];
  };
  const headings = [
    'Entry',
    'Surface',
    'Status',
    'Calls',
    'Accepted',
    ...(coverage ? ['Blocks'] : []),
    ...(withCuda ? ['CUDA'] : []),
    'Signature',
  ];
  return ['## Entries', longTable(headings, judgeEntries(report).map(row))];
}

function environmentSection(report: Report): string[] {
  const items = [
    ...environmentFacts(report).map(prose),
    ...report.environment.binaries.map(({ path, sha256 }) => `${code(path)}, SHA-256 ${code(sha256)}`),
  ];
  return ['## Environment', items.map((item) => `- ${item}`).join('\n')];
}

function render(results: Results): string {
  const { report } = results;
  const pages = pagePaths(report);
  const links: Links = { name: (entry) => link(code(entry), pages.get(entry) ?? ''), root: '' };
  return page([
    ...overview(report),
    ...findingsSection(results, links),
    ...acceptedSection(report, links),
    ...fixedSection(report),
    ...notesSection(results),
    ...unexercisedSection(report),
    ...configSection(report),
    ...coverageSection(report),
    ...entriesSection(report, links),
    ...environmentSection(report),
  ]);
}

export const markdownReport: Format = (results) => [{ path: 'report.md', render: () => render(results) }];
