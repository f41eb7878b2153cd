// Debug information gives the code of a macro the line that uses it, so only the source tells that lines share it.
import type { Frame } from '../../../report/report.js';
import type { Sources } from '../../../report/sources.js';

const COMMENTS = /\/\/.*|\/\*.*?\*\//g;
const INVOKED = /\b\w+(?=\s*\()|(?<=^\s*)\w+(?=\s*;?\s*$)/g;
const MACRO_NAME = /^[A-Z][A-Z\d_]+$/;
const DEFINED = /^\s*#\s*define\s+(\w+)/;
const ENDS_STATEMENT = /[;{}]\s*$/;
/** A macro's arguments are looked for in so many lines after its name. */
const MOST_LINES = 8;

/**
 * The macros that a line uses, if its `call` comes out of them. A statement that spells the call was written on its
 * own, however like another it is.
 */
export function macrosBehind(call: string, frame: Frame, sources: Sources): string | undefined {
  const file = sources.fileOf(frame);
  if (!file || !frame.line) return undefined;
  const all = sources.linesOf(file);
  const lines = all.slice(frame.line - 1, frame.line + MOST_LINES).map((line) => line.replace(COMMENTS, ''));
  const last = lines.findIndex((line) => ENDS_STATEMENT.test(line));
  const isSpelled = lines.slice(0, last < 0 ? undefined : last + 1).some((line) => line.includes(call));
  const names: string[] = lines[0]?.match(INVOKED) ?? [];
  if (isSpelled || !names.some((name) => MACRO_NAME.test(name))) return undefined;
  // Another file may have a macro of its own by that name.
  const isLocal = all.some((line) => names.includes(DEFINED.exec(line)?.[1] ?? ''));
  return [call, ...names, isLocal ? frame.file : ''].join(' ');
}
