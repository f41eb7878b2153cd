import { basename } from 'node:path';
import { faultAt, type Recogniser } from '../../crash/crash-log.js';
import { NULL_PAGES } from '../../crash/recognisers/signals.js';
import type { CrashRecord, ExitInfo } from '../../../protocol/exit-info.js';
import { readSanitizerReport, type SanitizerReport } from './report.js';

/** ThreadSanitizer names faults of memory as AddressSanitizer does. */
const ASAN_KINDS: [RegExp, string][] = [
  [/^data race/, 'data-race'],
  [/^(heap-buffer|container)-overflow$/, 'heap-overrun'],
  [/^(dynamic-)?stack-buffer-|^global-buffer-overflow$|^negative-size-param$/, 'buffer-overrun'],
  [/-use-after-|^use-after-poison$/, 'use-after-free'],
  [/^double-free$/, 'double-free'],
  [/^free$|-mismatch$|malloc_usable_size/, 'invalid-free'],
  [/^SEGV$/, 'segfault'],
  [/^stack-overflow$/, 'stack-overflow'],
];

const UBSAN_KINDS: [RegExp, string][] = [
  [/^index -?\d+ out of bounds|with insufficient space for an object/, 'buffer-overrun'],
  [/^division (by zero|of -\d+ by -1)/, 'arithmetic'],
  [/^(load of|store to|member \w+ \w+) null pointer/, 'segfault'],
];

const OUT_OF_MEMORY = /^(allocator is out of memory|out of memory|requested allocation size)/;

function messageOf({ tool, error, place, access, accessBytes, location }: SanitizerReport): string {
  if (place !== undefined) return `${tool}: ${error} (${basename(place)})`;
  const name = error === 'free' ? 'free of an address that was never allocated' : error;
  return `${tool}: ${[name, access && `${access} of size ${accessBytes}`, location].filter(Boolean).join(', ')}`;
}

/** The sanitizers are set to abort. Before any other end, a line that looks like a report was only a log. */
function reportOf(exit: ExitInfo, lines: string[]): SanitizerReport | undefined {
  const isOwnVerdict = exit.record?.facts?.['detector'] !== undefined;
  const aborted = (exit.signal ?? exit.record?.signal) === 'SIGABRT';
  const report = aborted && !isOwnVerdict ? readSanitizerReport(lines) : undefined;
  return report?.frames.length ? report : undefined;
}

export const sanitizerFault: Recogniser = (log) => {
  const report = reportOf(log, log.lines);
  if (!report) return undefined;
  const message = messageOf(report);
  if (OUT_OF_MEMORY.test(report.error)) {
    const kind = 'runaway-memory';
    return {
      kind,
      message,
      site: kind,
      cause: kind,
      excuse: "stopped by the sanitizer's allocator",
      note: kind,
    };
  }
  const kinds = report.tool === 'UndefinedBehaviorSanitizer' ? UBSAN_KINDS : ASAN_KINDS;
  const kind = kinds.find(([pattern]) => pattern.test(report.error))?.[1] ?? 'undefined-behaviour';
  // The probe's record holds the same stack below the sanitizer's own frames, and says which are the target's.
  const targetFrames = log.record
    ? log.targetFrames
    : report.frames.filter(({ module }) => module.endsWith('.node'));
  const diagnosis = faultAt(kind, message, { ...log, targetFrames });
  // The only segfault that UndefinedBehaviorSanitizer names is that of a null pointer.
  const nearNull =
    report.tool === 'UndefinedBehaviorSanitizer' || (report.address ?? NULL_PAGES) < NULL_PAGES;
  return kind === 'segfault' ? { ...diagnosis, nearNull } : diagnosis;
};

/** The crash's record with what a sanitizer knows better: the access, and the stacks without its own abort. */
export function sanitizerRecord(exit: ExitInfo): CrashRecord | undefined {
  const report = reportOf(exit, exit.output.split(/\r?\n/));
  if (!report || !exit.record) return undefined;
  const { access, frames, stacks, tool } = report;
  return { ...exit.record, access, frames, stacks, facts: { ...exit.record.facts, sanitizer: tool } };
}
