import type { Diagnosis } from '../../../protocol/diagnosis.js';
import type { ExitInfo } from '../../../protocol/exit-info.js';
import type { LineRecogniser, Recogniser } from '../crash-log.js';

function excused(kind: string, message: string, excuse: string): Diagnosis {
  return { kind, message, site: kind, cause: kind, excuse, note: kind };
}

const LIMITS: Record<NonNullable<ExitInfo['limit']>, Diagnosis> = {
  // Where the watchdog happens to stop a loop says nothing, so the site has no offset.
  time: { kind: 'hang', message: 'did not finish within the time limit', site: 'hang', cause: 'hang' },
  memory: excused('runaway-memory', 'used more memory than a child may', 'stopped by the memory limit'),
  disk: excused('disk', 'wrote more than the scratch folder may hold', 'stopped by the disk limit'),
  threads: excused('threads', 'started more threads than a child may', 'stopped by the thread limit'),
};

export const limit: Recogniser = (log) => log.limit && LIMITS[log.limit];

/** The kernel sends it only for that limit. */
export const fileSize: Recogniser = ({ signal }) =>
  signal === 'SIGXFSZ'
    ? excused('disk', 'ended by SIGXFSZ', 'stopped by the limit on the size of a file')
    : undefined;

/** V8 says the same of one array or table that is too long, which no more memory would help. */
export const heapLimit: LineRecogniser = (line) =>
  /JavaScript heap out of memory|Fatal (JavaScript|javascript) (OOM|out of memory)/.test(line) &&
  !/invalid (array length|table size)/i.test(line)
    ? excused('runaway-memory', 'JavaScript heap out of memory', "stopped by V8's heap limit")
    : undefined;
