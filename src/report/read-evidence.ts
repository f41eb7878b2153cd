import { join } from 'node:path';
import { RECORD_VERSION, type FindingRecord } from '../program/finding-record.js';
import { findingRecordSchema } from '../program/schema.js';
import { printExcerpt } from '../program/script.js';
import { requiredText } from '../support/files.js';
import { readStoredFile } from '../support/stored-file.js';
import type { Evidence } from './report.js';

/** Reads the finding.json in a finding's folder. */
export function readFindingRecord(folder: string): FindingRecord {
  return readStoredFile(join(folder, 'finding.json'), {
    name: "finding's record",
    version: RECORD_VERSION,
    schema: findingRecordSchema,
    fix: 'Run binding-fuzz again for a new one.',
  });
}

/** The script and the output in the folder of a finding or a note. */
export function readShown(folder: string): Omit<Evidence, 'record'> {
  const script = requiredText(join(folder, 'repro.cjs'));
  return { script, excerpt: script, output: requiredText(join(folder, 'output.txt')) };
}

export function readEvidence(folder: string): Required<Evidence> {
  const record = readFindingRecord(folder);
  return { ...readShown(folder), excerpt: printExcerpt(record.program), record };
}
