// The parts of a changed file that may have changed its code.
import { isFile, readText } from '../../support/files.js';
import { codeOf, functionSpans, type Language } from './code-text.js';
import type { ChangedFile, Hunk } from './diff.js';

export interface Edit extends Pick<Hunk, 'lines' | 'start'> {
  /** Those of `lines` that are more than comment. */
  withCode: number[];
  /** False if only comment was added and removed, as far as the text tells. */
  seemsCode: boolean;
  /** The lines of the same function that may stand for it, the nearest first. */
  nearby: number[];
}

export interface EditedFile extends ChangedFile {
  /** Today's lines, without comments. */
  code: string[];
  edits: Edit[];
}

/** How far from a deletion, or from a part of a longer statement, its code is looked for. */
const NEARBY = [0, ...Array.from({ length: 12 }, (_, at) => [-1 - at, 1 + at]).flat()];

const isCode = (text: string | undefined) => !!text?.trim();

/** The file as it was. Each line is either one of today's or part of a hunk. */
function formerLines(source: string[], hunks: Hunk[]) {
  const kept = (from: number, to: number) =>
    source.slice(from - 1, to - 1).map((text, at) => ({ text, line: from + at, hunk: undefined }));
  const ends = [1, ...hunks.map(({ start, lines }) => start + lines.length)];
  return [
    ...hunks.flatMap((hunk, at) => [
      ...kept(ends[at]!, hunk.start),
      ...hunk.removed.map((text) => ({ text, line: undefined, hunk })),
    ]),
    ...kept(ends.at(-1)!, Infinity),
  ];
}

export function editsIn(file: ChangedFile, language: Language): EditedFile {
  const source = isFile(file.path) ? readText(file.path).split(/\r?\n/) : [];
  const code = codeOf(source, language);
  const former = formerLines(source, file.hunks);
  const formerCode = codeOf(
    former.map(({ text }) => text),
    language,
  );
  const spans = functionSpans(code);
  const lostCode = new Set(former.flatMap(({ hunk }, at) => (hunk && isCode(formerCode[at]) ? hunk : [])));

  function editOf({ lines, start }: Pick<Hunk, 'lines' | 'start'>, hasLostCode: boolean): Edit {
    const withCode = lines.filter((line) => isCode(code[line - 1]));
    // What was deleted just above a function's head was no part of it.
    const [first, last] = spans.find(
      ([from, to]) => from < start + Math.min(1, lines.length) && start <= to,
    ) ?? [0, 0];
    const nearby = NEARBY.map((distance) => start + distance).filter((line) => first <= line && line <= last);
    return { lines, start, withCode, seemsCode: hasLostCode || withCode.length > 0, nearby };
  }

  // Git does not see that a comment was opened above a line, or no longer is.
  const toggled = former.flatMap(({ line }, at) =>
    line !== undefined && isCode(formerCode[at]) !== isCode(code[line - 1]) ? line : [],
  );
  const edits = [
    ...file.hunks.map((hunk) => editOf(hunk, lostCode.has(hunk))),
    ...toggled.map((line) => editOf({ lines: [line], start: line }, true)),
  ];
  return { ...file, code, edits: edits.sort((one, other) => one.start - other.start) };
}
