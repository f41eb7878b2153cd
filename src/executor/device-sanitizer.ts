// A child under compute-sanitizer, which stands between us and Node.
import { readFileSync, rmSync } from 'node:fs';
import { sanitizerSetup, type SanitizerSetup, type SanitizerTool } from '../cuda/sanitizer.js';
import { parseCrashRecords } from './crash-record.js';
import type { Remains } from './run.js';
import type { Setting } from './executor-config.js';

/** The tool makes kernels up to twenty times slower, and the first one waits for its code to be patched. */
export const slowedMs = (callMs: number): number => 20 * callMs + 5000;

export function prepareSanitizer(
  { cuda }: Setting,
  tool: SanitizerTool,
  folder: string,
): SanitizerSetup | undefined {
  const setup = cuda?.gpu && sanitizerSetup(cuda.setup, cuda.gpu, tool, folder);
  for (const file of setup ? [setup.report, setup.log] : []) rmSync(file, { force: true });
  return setup;
}

/** The tool turns its child's signal into a status, and has a report of its own. */
export function withSanitizerReport(remains: Remains, { report }: SanitizerSetup): Remains {
  const [record] = parseCrashRecords(remains.crash);
  const signal = remains.signal ?? (record?.signal === 'exit' ? undefined : record?.signal);
  let deviceReport: string | undefined;
  try {
    deviceReport = readFileSync(report, 'utf8').slice(0, 2 ** 20);
  } catch {
    // It writes none when it is killed.
  }
  return { ...remains, signal, status: signal ? undefined : remains.status, deviceReport };
}
