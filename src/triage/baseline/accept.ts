import { join, resolve } from 'node:path';
import { checkRecord } from '../../config/check.js';
import { textWithoutFolder } from '../../program/checkout.js';
import { portable } from '../../program/finding-record.js';
import { lastingSymptomOf } from '../../report/lasting-symptom.js';
import { readEvidence } from '../../report/read-evidence.js';
import { readReport } from '../../report/read-report.js';
import type { BaselineEntry, Finding, Report } from '../../report/report.js';
import { clip } from '../../report/text.js';
import { isInside } from '../../support/files.js';
import { nearNames } from '../../support/near-names.js';
import { UsageError } from '../../support/usage-error.js';
import { nameMatcher } from '../../target/patterns.js';
import { DEFAULT_BASELINE, keyOf, originOf, readBaseline, writeBaseline } from './file.js';
import type { Accepted, BaselineFile, Origin, Pattern } from './file.js';

export interface AcceptOptions {
  /** Default: the file that the run used, or else `binding-fuzz.baseline.json`. */
  baseline?: string;
  /** Without it, the reasons that are there stay. */
  reason?: string;
  /**
   * `cause` also accepts whatever else shares code with them, now or later, and `finding` never does.
   * Without it, a cause is accepted when all of its findings are.
   */
  by?: 'finding' | 'cause';
  /** Globs of entries, all of whose findings are accepted. */
  entries?: string[];
  /** Drops what the run reported as fixed. */
  prune?: boolean;
  /** Where relative paths start. Default: the working folder. */
  cwd?: string;
}

export interface AcceptResult {
  file: string;
  added: { function: string; kind: string }[];
  /** How many items were there already, and now have the given reason or scope. */
  updated: number;
  patterns: string[];
  dropped: { function: string; kind: string }[];
}

const SCRIPT_LENGTH = 300;

/** Records findings of the output folder `out`. With no `ids`, `entries` or `prune`: all that are new. */
export function accept(out: string, ids: string[] = [], options: AcceptOptions = {}): AcceptResult {
  checkRecord(options, 'Options', ['baseline', 'reason', 'by', 'entries', 'prune', 'cwd']);
  const { cwd = process.cwd(), by = 'finding', entries = [], prune = false, reason } = options;
  if (by !== 'finding' && by !== 'cause') throw new UsageError("by: expected 'finding' or 'cause'.");
  if (reason !== undefined && typeof reason !== 'string') throw new UsageError('reason: expected some text.');
  const folder = resolve(cwd, out);
  const report = readReport(folder);
  const file = resolve(cwd, options.baseline ?? usedBaseline(report, cwd));
  const baseline = readBaseline(file);
  const before = JSON.stringify(baseline);
  const judged = report.baseline?.entries ?? [];

  const dropped = prune ? dropFixed(baseline, report) : [];
  for (const entry of entries) addPattern(baseline.patterns, entry, reason, report);
  const all = ids.length === 0 && entries.length === 0 && !prune;
  const chosen = all ? report.findings.filter(({ state }) => state === 'new') : findingsNamed(ids, report);

  const isWhole = ({ group, clues }: Finding) =>
    options.by === undefined &&
    clues !== undefined &&
    !clues.isOwn &&
    report.findings.every((one) => one.group !== group || chosen.includes(one) || one.state === 'accepted');

  const added: Accepted[] = [];
  const updated = new Set<Accepted>();
  for (const finding of by === 'cause' ? withTheirCauses(chosen, report) : chosen) {
    const item = {
      ...itemOf(finding, folder, originOf(report), by, reason),
      ...((by === 'cause' || isWhole(finding)) && { wholeCause: true, keys: finding.clues?.keys }),
    };
    const known = baseline.accepted.filter((other) => standsFor(other, item, judged));
    if (known.length === 0) added.push(item);
    const { id, keys, wholeCause, build } = item;
    for (const other of known) {
      if (reason !== undefined && other.reason !== reason) updated.add(Object.assign(other, { reason }));
      if (by === 'cause' && other.by !== by)
        updated.add(Object.assign(other, { by, id, keys, wholeCause, build }));
    }
  }
  baseline.accepted.push(...added);
  if (JSON.stringify(baseline) !== before) writeBaseline(file, baseline);
  const brief = ({ function: name, kind }: Accepted) => ({ function: name, kind });
  return {
    file,
    added: added.map(brief),
    updated: updated.size,
    patterns: entries,
    dropped: dropped.map(brief),
  };
}

/** The report may come from another machine, so it can name a file of this project only. */
function usedBaseline({ baseline }: Report, cwd: string): string {
  const file = baseline?.file ?? DEFAULT_BASELINE;
  if (isInside(cwd, resolve(cwd, file))) return file;
  throw new UsageError(`The run used the baseline ${file}, outside this folder. Name it with --baseline.`);
}

function findingsNamed(ids: string[], { findings }: Report): Finding[] {
  return [...new Set(ids)].map((id) => {
    const found = findings.find((finding) => finding.id === id);
    if (found) return found;
    const near = findings.filter((finding) => finding.function === id || finding.id.startsWith(id));
    const fix = near[0]
      ? `Did you mean ${near[0].id}?`
      : 'The ids are the names of the folders in findings/.';
    throw new UsageError(`The report has no finding '${id}'. ${fix}`);
  });
}

/** Each of them is evidence for the code that it struck in, so all are kept. */
function withTheirCauses(chosen: Finding[], { findings }: Report): Finding[] {
  const causes = new Set(chosen.map(({ group }) => group));
  return findings.filter(({ group }) => causes.has(group));
}

function itemOf(
  finding: Finding,
  out: string,
  origin: Origin,
  by: Accepted['by'],
  reason: string | undefined,
): Accepted {
  const { excerpt, record } = readEvidence(join(out, 'findings', finding.id));
  const { runs, root, folder = root } = record;
  return {
    function: finding.function,
    kind: finding.kind,
    reason: reason ?? null,
    by,
    symptom: lastingSymptomOf(finding),
    caught: finding.clues?.caught,
    script: clip(textWithoutFolder(excerpt.trim(), folder), SCRIPT_LENGTH),
    id: finding.id,
    metIn: finding.metIn,
    ...origin,
    ...(runs > 1 && { runs }),
    asked: record.asked,
    needsOverlap: record.needsOverlap,
    replay: portable(record),
  };
}

/** What the run saw on replay counts for more than an id, which after a rebuild may be another fault's. */
function standsFor(stored: Accepted, item: Accepted, judged: BaselineEntry[]): boolean {
  const key = keyOf(stored);
  if (key === keyOf(item)) return true;
  return judged.find((entry) => entry.key === key)?.findings.includes(item.id) ?? stored.id === item.id;
}

function addPattern(patterns: Pattern[], entry: string, reason: string | undefined, report: Report): void {
  const names = [...report.functions.map(({ name }) => name), ...report.findings.map((one) => one.function)];
  if (entry === '' || !names.some(nameMatcher(entry))) {
    const [near] = nearNames(entry, names);
    throw new UsageError(`--entry '${entry}' matches no entry.${near ? ` Did you mean '${near}'?` : ''}`);
  }
  const known = patterns.find((pattern) => pattern.entry === entry);
  if (known) known.reason = reason ?? known.reason;
  else patterns.push({ entry, reason: reason ?? null });
}

function dropFixed(baseline: BaselineFile, report: Report): Accepted[] {
  if (!report.baseline) throw new UsageError('That run used no baseline, so it cannot tell what is fixed.');
  const fixed = new Set(
    report.baseline.entries.filter(({ state }) => state === 'mended').map(({ key }) => key),
  );
  const dropped = baseline.accepted.filter((item) => fixed.has(keyOf(item)));
  baseline.accepted = baseline.accepted.filter((item) => !dropped.includes(item));
  return dropped;
}
