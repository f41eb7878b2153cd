import { createHash } from 'node:crypto';
import type { Report } from './report.js';

const LONGEST = 80;
/** Windows takes these for devices, with any extension. */
const RESERVED = /^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))/i;

function safe(name: string): string {
  return name
    .slice(0, LONGEST)
    .replace(/[^\w$#().-]|^[.-]|^$/g, '_')
    .replace(RESERVED, '_');
}

/** The path of each failed entry's page. A name that had to change, or differs only in case, gets a hash. */
export function pagePaths(report: Report): Map<string, string> {
  const failed = report.functions.filter(({ status }) => status === 'failed').map(({ name }) => name);
  const names = new Set([...report.findings.map((finding) => finding.function), ...failed]);
  const spellings = new Map<string, number>();
  for (const name of names) spellings.set(name.toLowerCase(), (spellings.get(name.toLowerCase()) ?? 0) + 1);

  return new Map(
    [...names].map((name) => {
      if (safe(name) === name && spellings.get(name.toLowerCase()) === 1)
        return [name, `functions/${name}.md`];
      const hash = createHash('sha256').update(name, 'utf16le').digest('hex').slice(0, 12);
      return [name, `functions/${safe(name)}~${hash}.md`];
    }),
  );
}
