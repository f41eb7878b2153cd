import { blamedFrame } from '../../report/frames.js';
import type { Frame } from '../../report/report.js';
import type { Sources } from '../../report/sources.js';
import { shortHash } from '../../support/short-hash.js';

const MOST_LINES_AROUND = 8;
const ENDS_STATEMENT = /[;{})]$/;

/** A hash of the statement in which a fault struck, which stays the same when its line moves or is wrapped anew. */
export function statementOf(frames: Frame[], sources: Sources): string | undefined {
  const frame = blamedFrame(frames);
  const file = frame && sources.fileOf(frame);
  if (!file || !frame.line) return undefined;
  const start = Math.max(0, frame.line - 1 - MOST_LINES_AROUND);
  const lines = sources
    .linesOf(file)
    .slice(start, frame.line + MOST_LINES_AROUND)
    .map((line) => (/^\s*#/.test(line) ? '' : line.replace(/\/\/.*|\/\*.*?\*\/|\s/g, '')));
  const at = frame.line - 1 - start;
  const first = lines.findLastIndex((line, index) => index < at && ENDS_STATEMENT.test(line)) + 1;
  const last = lines.findIndex((line, index) => index >= at && ENDS_STATEMENT.test(line));
  return lines[at] ? shortHash(lines.slice(first, Math.max(at, last) + 1).join('')) : undefined;
}
