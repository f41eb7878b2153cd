// Masks the values of `--env` in all that a run shows.
import { printExcerpt, printScript } from '../../program/script.js';
import type { OutputFolder } from '../../report/folder.js';
import type { Evidence, Results } from '../../report/report.js';
import type { Secrets } from '../../executor/sandbox/secrets.js';
import type { FuzzEvent } from '../events.js';

function maskEvidence(evidence: Evidence, secrets: Secrets): Evidence {
  const masked = secrets.mask(evidence);
  const { record, script, excerpt } = masked;
  // A note keeps no program to print again. Its script must still find the target.
  if (!record) {
    const lines = script
      .split('\n')
      .map((line) => (line.startsWith('const target =') ? line : secrets.text(line)));
    return { ...masked, script: lines.join('\n'), excerpt: secrets.text(excerpt) };
  }
  if (record.program === evidence.record?.program) return masked;
  return { ...masked, script: printScript(record.program, record), excerpt: printExcerpt(record.program) };
}

export function maskResults(results: Results, secrets: Secrets): Results {
  if (secrets.areNone) return results;
  const evidence = [...results.evidence].map(([id, one]) => [id, maskEvidence(one, secrets)] as const);
  return { ...results, report: secrets.mask(results.report), evidence: new Map(evidence) };
}

export const maskEvent = (event: FuzzEvent, secrets: Secrets): FuzzEvent =>
  event.type === 'finding' && !secrets.areNone
    ? { ...event, finding: secrets.mask(event.finding), evidence: maskEvidence(event.evidence, secrets) }
    : event;

export const masking = (folder: OutputFolder, secrets: Secrets): OutputFolder => ({
  write: (results, options) => folder.write(maskResults(results, secrets), options),
});
