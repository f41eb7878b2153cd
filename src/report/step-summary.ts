import fs from 'node:fs';
import { acceptedSection, findingsSection, fixedSection, overview } from './formats/markdown-causes.js';
import { page } from './formats/markdown-finding.js';
import type { Results } from './report.js';
import { code, plain } from './text.js';

/** GitHub drops a step's whole summary when it passes 1 MiB. */
const MOST_BYTES = 1024 * 1024 - 1;
const CLOSING = 'The output folder has the rest: start with `report.html`.';
const CUT = '*Parts were left out for want of room.*';

/** Markdown of at most `room` bytes. Only whole blocks are left out, so that no fence or table stays open. */
export function stepSummary(results: Results, { quiet = false, room = MOST_BYTES } = {}): string {
  const { report } = results;
  const links = { name: code };
  const details = quiet
    ? []
    : [...findingsSection(results, links), ...acceptedSection(report, links), ...fixedSection(report)];
  const blocks = [...overview(report), ...details];
  let left = room - Buffer.byteLength(page([CUT, CLOSING]));
  if (left < 0) return '';
  const kept = blocks.filter((block) => {
    const bytes = Buffer.byteLength(block) + '\n\n'.length;
    if (bytes > left) return false;
    left -= bytes;
    return true;
  });
  return page([...kept, kept.length < blocks.length ? CUT : '', CLOSING]);
}

/** Appends to `$GITHUB_STEP_SUMMARY`, if that is set. A failure is only a warning: the run's status must stand. */
export function writeStepSummary(results: Results, { quiet = false }: { quiet?: boolean } = {}): void {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (!file) return;
  try {
    const used = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    const gap = used > 0 ? '\n\n' : '';
    const text = stepSummary(results, { quiet, room: MOST_BYTES - used - gap.length });
    if (text) fs.appendFileSync(file, gap + text);
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    process.emitWarning(plain(`Cannot write the step summary (${error.message}).`));
  }
}
