import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { failsRun } from '../../../triage/baseline/fails-run.js';
import { checkRecord, checkValue } from '../../../config/check.js';
import { failure } from '../../../config/fail-on.js';
import { listOf } from '../../../config/forms.js';
import type { UserOptions } from '../../../config/user-options.js';
import { openOutputFolder } from '../../../report/folder.js';
import { lockFolder } from '../../../report/folder-lock.js';
import { readEvidence, readShown } from '../../../report/read-evidence.js';
import { readReport } from '../../../report/read-report.js';
import type { Evidence, Report, Results } from '../../../report/report.js';
import { UsageError } from '../../../support/usage-error.js';
import { checkParts, type Part } from './check.js';
import { gapsOf, joinReports } from './join.js';

export type MergeOptions = Pick<UserOptions, 'failOn'>;

export interface MergeResult extends Results {
  out: string;
  failed: boolean;
  /** A sentence for each shard that is missing or did not finish. The report then has `complete: false`. */
  gaps: string[];
}

function evidenceOf(parts: Part[], merged: Report): Map<string, Evidence> {
  const chosen = new Set<object>([...merged.findings, ...merged.notes]);
  const evidence = new Map<string, Evidence>();
  for (const { dir, report } of parts) {
    for (const { id } of report.findings.filter((finding) => chosen.has(finding))) {
      evidence.set(id, readEvidence(join(dir, 'findings', id)));
    }
    for (const { id } of report.notes.filter((note) => note.repro && chosen.has(note))) {
      // No record is stored or written for a note.
      evidence.set(id, readShown(join(dir, 'notes', id)));
    }
  }
  return evidence;
}

/** Joins the output folders of shards, or of whole runs on one build, into the folder `out`. */
export function merge(outs: string[], out: string, options: MergeOptions = {}): MergeResult {
  checkRecord(options, 'Options', ['failOn']);
  const failOn = checkValue(options.failOn ?? [], listOf(failure), '--fail-on', '');
  const [first, ...rest] = outs
    .map((dir): Part => ({ dir, report: readReport(dir) }))
    .sort((one, other) => (one.report.shard?.index ?? 0) - (other.report.shard?.index ?? 0));
  if (!first) throw new UsageError('Name the output folders to merge.');
  const missing = checkParts([first, ...rest]);
  const real = outs.map((dir) => realpathSync(dir));
  const twice = outs.find((_, at) => real.indexOf(real[at] ?? '') !== at);
  if (twice !== undefined) throw new UsageError(`${twice} is given twice.`);
  if (existsSync(out) && real.includes(realpathSync(out))) {
    throw new UsageError(`--out: ${out} is one of the folders to merge. Name another.`);
  }
  const report = joinReports([first, ...rest], missing);
  const results = { report, evidence: evidenceOf([first, ...rest], report) };
  const unlock = lockFolder(out);
  try {
    openOutputFolder(out).write(results, { final: true });
  } finally {
    unlock();
  }
  return {
    ...results,
    out: resolve(out),
    failed: failsRun(report, failOn),
    gaps: gapsOf([first, ...rest], missing),
  };
}
