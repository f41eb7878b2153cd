import { clip, plain } from '../../report/text.js';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
type Colour = keyof typeof CODES;

/** A stretch of a line. Its text may come from the addon: `Style.line` escapes it. */
export type Span = string | [Colour, string];

export interface Style {
  width: number;
  /** Escapes, colours and joins the spans, and cuts them to the width. */
  line(...spans: Span[]): string;
  /** As `line`, for what must stay whole: paths, code, listings. */
  whole(...spans: Span[]): string;
}

/** For output that goes to a file or a CI log. */
const DEFAULT_WIDTH = 120;

type Stream = Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>>;

export function isInteractive(stream: Stream, env = process.env): boolean {
  return stream.isTTY === true && env.TERM !== 'dumb' && ['', '0', 'false'].includes(env.CI ?? '');
}

function wantsColour(stream: Stream, env: NodeJS.ProcessEnv): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR) return !['0', 'false'].includes(env.FORCE_COLOR);
  return isInteractive(stream, env);
}

/** Two spans that are harmless apart can spell a log command together. Spelling out the seam breaks it. */
function after(before: string, text: string): string {
  if (plain(before + text) === before + text) return text;
  return `\\x${text.charCodeAt(0).toString(16)}${text.slice(1)}`;
}

export function styleFor(stream: Stream, env = process.env): Style {
  const coloured = wantsColour(stream, env);
  // Some terminals wrap as soon as the last column is filled.
  const width = stream.isTTY && stream.columns ? stream.columns - 1 : DEFAULT_WIDTH;

  function join(spans: Span[], room: number): string {
    let line = '';
    let visible = '';
    for (const span of spans) {
      const [colour, raw] = typeof span === 'string' ? [undefined, span] : span;
      if (room <= 0 || raw === '') continue;
      const text = clip(after(visible, plain(raw)), room);
      visible += text;
      room -= text.length;
      line += coloured && colour ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
    }
    return line.trimEnd();
  }
  return { width, line: (...spans) => join(spans, width), whole: (...spans) => join(spans, Infinity) };
}

/** Breaks text at spaces into lines of about `width`. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

export function print(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}
