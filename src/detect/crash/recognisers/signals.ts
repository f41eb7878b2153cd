import type { Diagnosis } from '../../../protocol/diagnosis.js';
import type { CrashRecord } from '../../../protocol/exit-info.js';
import { faultAt, PAST_HELPERS, type CrashLog } from '../crash-log.js';

/** Linux maps nothing below this (`vm.mmap_min_addr`), so such an address is a null pointer plus an offset. */
export const NULL_PAGES = 0x10000n;
const SEGV_ACCERR = 2;
/** The `si_code` of a general protection fault, for which the CPU gives no address. */
const SI_KERNEL = 128;

/** Not through a null pointer. A general protection fault has no address, and reports zero. */
export const isWildAccess = ({ address, code }: CrashRecord): boolean =>
  address >= NULL_PAGES || code === SI_KERNEL;
const FPE_INTDIV = 1;
/** The top of the word that native/memory/heap_guard.cc fills a new block with. An offset leaves it as it is. */
const UNSET_POINTER = { top: 0xffffben, shift: 40n };

export const isThroughUnsetPointer = (record: CrashRecord | undefined): boolean =>
  record?.signal === 'SIGSEGV' && record.address >> UNSET_POINTER.shift === UNSET_POINTER.top;

/** By a guard, or by the pattern that fills a guarded block. */
export const isCaught = (record: CrashRecord | undefined): boolean =>
  record?.facts?.detector !== undefined || isThroughUnsetPointer(record);

function describeAccess({ code, address, access }: CrashRecord): string {
  if (code <= 0) return 'raised by the process itself';
  if (code === SI_KERNEL) return 'general protection fault (a wild pointer, or a misaligned vector access)';
  return `${access ?? 'access'} at 0x${address.toString(16)}`;
}

function describeSegfault(record: CrashRecord): string {
  if (isThroughUnsetPointer(record))
    return `${record.access ?? 'access'} through a pointer that was never set`;
  const access = describeAccess(record);
  if (record.code <= 0 || record.code === SI_KERNEL || record.address === 0n) return access;
  if (record.address < NULL_PAGES) return `${access} (near null)`;
  return `${access} (${record.code === SEGV_ACCERR ? 'protected' : 'unmapped'} memory)`;
}

function segfault(log: CrashLog): Diagnosis {
  const { record } = log;
  if (!record) return faultAt('segfault', 'SIGSEGV', log);
  return {
    ...faultAt('segfault', describeSegfault(record), log),
    nearNull: record.code > 0 && !isWildAccess(record),
  };
}

const SIGNALS: Record<string, (log: CrashLog) => Diagnosis> = {
  SIGSEGV: segfault,
  SIGBUS: (log) => faultAt('bus-error', log.record ? `SIGBUS: ${describeAccess(log.record)}` : 'SIGBUS', log),
  SIGFPE: (log) =>
    faultAt(
      'arithmetic',
      // x86 reports INT_MIN / -1 with the same code as a division by zero.
      (log.record?.code ?? FPE_INTDIV) === FPE_INTDIV
        ? 'SIGFPE: integer division by zero, or of the lowest integer by -1'
        : 'SIGFPE: a division or other operation trapped',
      log,
    ),
  SIGILL: (log) =>
    faultAt(
      'illegal-instruction',
      'SIGILL: a trap instruction, or one that this CPU lacks',
      log,
      PAST_HELPERS,
    ),
  SIGTRAP: (log) => faultAt('trap', 'SIGTRAP: a trap or breakpoint instruction', log, PAST_HELPERS),
  SIGABRT: (log) => faultAt('abort', 'SIGABRT: abort() was called', log, PAST_HELPERS),
};

/** What the signal alone says. Every crash gets a diagnosis here. */
export function bySignal(log: CrashLog): Diagnosis {
  const signal = log.signal ?? 'an unknown signal';
  const site = `signal ${signal}`;
  return SIGNALS[signal]?.(log) ?? { kind: 'signal', message: `ended by ${signal}`, site, cause: site };
}
