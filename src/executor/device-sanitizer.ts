// A child under compute-sanitizer, which stands between us and Node.
import { readFileSync, rmSync } from 'node:fs';
import { sanitizerSetup, type SanitizerSetup, type SanitizerTool } from './cuda/sanitizer.js';
import { parseCrashRecords } from './crash-record.js';
import type { RawResult } from './run.js';
import type { ExecutorConfig } from './executor-config.js';

/** The tool makes kernels up to twenty times slower, and the first one waits for its code to be patched. */
export const slowedMs = (callMs: number): number => 20 * callMs + 5000;

export function prepareSanitizer(
  { cuda }: ExecutorConfig,
  tool: SanitizerTool,
  folder: string,
): SanitizerSetup | undefined {
  const setup = cuda?.gpu && sanitizerSetup(cuda.setup, cuda.gpu, tool, folder);
  for (const file of setup ? [setup.report, setup.log] : []) rmSync(file, { force: true });
  return setup;
}

/** The tool turns its child's signal into a status, and has a report of its own. */
export function withSanitizerReport(raw: RawResult, { report }: SanitizerSetup): RawResult {
  const [record] = parseCrashRecords(raw.crash);
  const signal = raw.signal ?? (record?.signal === 'exit' ? undefined : record?.signal);
  let deviceReport: string | undefined;
  try {
    deviceReport = readFileSync(report, 'utf8').slice(0, 2 ** 20);
  } catch {
    // It writes none when it is killed.
  }
  return { ...raw, signal, status: signal ? undefined : raw.status, deviceReport };
}
