import { constants } from 'node:os';
import type { Diagnosis } from '../protocol/diagnosis.js';
import type { CrashLog } from './crash-log.js';

/** The errors that the sandbox answers with, and how programs print them. */
const REFUSALS = [
  { code: 'EACCES', printed: /permission ?denied|\bEACCES:/i },
  { code: 'EPERM', printed: /operation not permitted|\bEPERM:/i },
  { code: 'EFBIG', printed: /file too large|\bEFBIG:/i },
  { code: 'EMFILE', printed: /too many open files|\bEMFILE:/i },
] as const;

const SIGNALS: Record<string, string> = {
  SIGSYS: 'the sandbox forbids a system call that it made',
  SIGXFSZ: 'the sandbox limits the size of files',
};

/** A complaint further back than this was survived. */
const RECENT_LINES = 3;

function findExcuse({ signal, record, lines }: CrashLog, { message }: Diagnosis): string | undefined {
  const recent = [message, ...lines.filter((line) => line.trim() !== '').slice(-RECENT_LINES)].join('\n');
  const refusal = REFUSALS.find(
    ({ code, printed }) => record?.errno === constants.errno[code] || printed.test(recent),
  );
  return (
    SIGNALS[signal ?? ''] ??
    (refusal && `it followed a refusal (${refusal.code}) that the sandbox may have caused`)
  );
}

/** Excuses a crash that follows a refusal. Its own site keeps it from hiding a real fault at the same place. */
export function excuseRefusal(log: CrashLog, diagnosis: Diagnosis): Diagnosis {
  if (
    diagnosis.excuse !== undefined ||
    diagnosis.kind === 'unwired' ||
    diagnosis.kind.startsWith('cuda-') ||
    log.record?.facts?.detector
  )
    return diagnosis;
  const excuse = findExcuse(log, diagnosis);
  if (excuse === undefined) return diagnosis;
  const { site, cause } = diagnosis;
  return { ...diagnosis, site: `sandbox ${site}`, cause: `sandbox ${cause}`, excuse, note: 'sandbox' };
}
