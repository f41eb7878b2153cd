import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { failsRun } from '../baseline/fails-run.js';
import { checkValue } from '../config/check.js';
import { failure } from '../config/fail-on.js';
import { listOf } from '../config/forms.js';
import { openOutputFolder } from '../report/folder.js';
import { isReportPath } from '../report/formats.js';
import { readEvidence, readShown } from '../report/read-evidence.js';
import { readReport } from '../report/read-report.js';
import { FORMAT_VERSION, type Evidence, type Report, type Results } from '../report/report.js';
import { readStoredFile } from '../support/stored-file.js';
import { UsageError } from '../support/usage-error.js';
import { checkParts, type Part } from './check.js';
import { gapsOf, joinReports } from './join.js';

export interface MergeResult extends Results {
  out: string;
  failed: boolean;
  /** A sentence for each shard that is missing or did not finish. The report then has `complete: false`. */
  gaps: string[];
}

const counts = { calls: z.number(), accepted: z.number() };

/** What merging relies on, beyond what `readReport` checks. */
const schema = z.object({
  environment: z.object({ binaries: z.array(z.object({ path: z.string(), sha256: z.string() })) }),
  totals: z.object({ ...counts, searchSeconds: z.number() }),
  functions: z.array(z.object({ ...counts, findings: z.array(z.string()) })),
  shard: z
    .object({ index: z.int().min(1), count: z.int().max(10_000) })
    .refine(({ index, count }) => index <= count, 'its index is above its count')
    .optional(),
});

function readPart(dir: string): Part {
  const report = readReport(dir);
  const mend = 'Run that shard again.';
  readStoredFile(join(dir, 'report.json'), { name: 'report', version: FORMAT_VERSION, schema, mend });
  return { dir, report };
}

function evidenceOf(parts: Part[], merged: Report): Map<string, Evidence> {
  const chosen = new Set<object>([...merged.findings, ...merged.notes]);
  const evidence = new Map<string, Evidence>();
  for (const { dir, report } of parts) {
    for (const { id } of report.findings.filter((finding) => chosen.has(finding))) {
      evidence.set(id, readEvidence(join(dir, 'findings', id)));
    }
    for (const { id } of report.notes.filter((note) => note.repro && chosen.has(note))) {
      if (!isReportPath(`notes/${id}/repro.cjs`)) {
        throw new UsageError(`${join(dir, 'report.json')} is damaged: a note lies outside its folder.`);
      }
      // No record is stored or written for a note.
      evidence.set(id, readShown(join(dir, 'notes', id)));
    }
  }
  return evidence;
}

/** Joins the output folders of shards, or of whole runs on one build, into the folder `out`. */
export function merge(
  outs: string[],
  out: string,
  options: { failOn?: string | string[] } = {},
): MergeResult {
  const failOn = checkValue(options.failOn ?? [], listOf(failure), '--fail-on', '');
  const [first, ...rest] = outs
    .map(readPart)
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
  openOutputFolder(out).write(results, { final: true });
  return {
    ...results,
    out: resolve(out),
    failed: failsRun(report, failOn),
    gaps: gapsOf([first, ...rest], missing),
  };
}
