import type { OutputFolder } from '../../report/folder.js';
import type { FuzzEvent } from '../events.js';
import type { FuzzRun } from './run.js';

const PROGRESS_MS = 100;
/** Writing the report may take no more than this share of the supervisor's time. */
const WRITING_SHARE = 0.03;
const WRITING_MS = { changed: 0, unchanged: 1000 };

/** Shows progress and keeps the folder current, until the function that it gives is called. */
export function keepReporting(
  run: FuzzRun,
  folder: OutputFolder,
  emit: (event: FuzzEvent) => void,
  fail: (error: unknown) => void,
): () => void {
  const began = performance.now();
  let written = { at: -Infinity, costMs: 0, items: 0 };
  const timer = setInterval(() => {
    try {
      const now = performance.now();
      emit(run.progress((now - began) / 1000));
      const items = run.findings.changes;
      const pauseMs = Math.max(
        items === written.items ? WRITING_MS.unchanged : WRITING_MS.changed,
        written.costMs / WRITING_SHARE,
      );
      if (now - written.at < pauseMs) return;
      folder.write(run.results(false));
      written = { at: now, costMs: Math.min(performance.now() - now, 2 * written.costMs + 3), items };
    } catch (error) {
      fail(error);
    }
  }, PROGRESS_MS);
  return () => clearInterval(timer);
}
