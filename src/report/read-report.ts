import { join } from 'node:path';
import { readText } from '../support/files.js';
import { isRecord } from '../support/unknown.js';
import { UsageError } from '../support/usage-error.js';
import { isReportPath } from './formats.js';
import { FORMAT_VERSION, type Report } from './report.js';

/** The lists of a report, and the text fields that readers rely on in each item. */
const LISTS = {
  functions: ['name', 'surface', 'status'],
  findings: ['id', 'function', 'kind', 'group', 'message', 'repro'],
  notes: ['id', 'kind', 'message'],
};

function findDamage(report: Record<string, unknown>): string | undefined {
  if (report.formatVersion !== FORMAT_VERSION) return 'it has no known formatVersion';
  const missing = ['target', 'environment', 'totals'].find((field) => !isRecord(report[field]));
  if (missing) return `it has no ${missing}`;
  const { binaries } = report.environment as Record<string, unknown>;
  if (!Array.isArray(binaries) || !binaries.every(isRecord)) return 'it names no binaries';
  for (const [list, fields] of Object.entries(LISTS)) {
    const items: unknown = report[list];
    if (!Array.isArray(items)) return `it has no ${list}`;
    const lacking = fields.find((field) =>
      items.some((item) => !isRecord(item) || typeof item[field] !== 'string'),
    );
    if (lacking) return `one of its ${list} has no ${lacking}`;
  }
  const escapes = (report as unknown as Report).findings.some(
    ({ id, repro }) => repro !== `findings/${id}/repro.cjs` || !isReportPath(repro),
  );
  return escapes ? 'a finding lies outside its folder' : undefined;
}

/** Reads the report.json of an output folder. */
export function readReport(dir: string): Report {
  const file = join(dir, 'report.json');
  const damaged = (how: string) =>
    new UsageError(`${file} is damaged: ${how}. Run binding-fuzz again for a new one.`);
  let report: unknown;
  try {
    report = JSON.parse(readText(file));
  } catch (error) {
    if (error instanceof SyntaxError) throw damaged('it is not JSON');
    const { code } = error as NodeJS.ErrnoException;
    throw new UsageError(`Cannot read ${file} (${code}). Name the output folder of a run.`, { cause: error });
  }
  if (!isRecord(report)) throw damaged('it holds no object');
  if (typeof report.formatVersion === 'number' && report.formatVersion > FORMAT_VERSION) {
    throw new UsageError(
      `${file} has formatVersion ${report.formatVersion}, which is newer than the ${FORMAT_VERSION} that this binding-fuzz reads. Upgrade binding-fuzz.`,
    );
  }
  const damage = findDamage(report);
  if (damage) throw damaged(damage);
  return report as unknown as Report;
}
