// Names, messages and output come from the addon. These keep them from meaning anything where they are shown.

/** Controls, invisible formatting (which holds the bidi controls), line separators and lone surrogates. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
/** Starts a command anywhere in a line of a GitHub, Azure or TeamCity log. */
const LOG_COMMAND = /#(?=#\w*\[)/g;

function unicodeEscapes(text: string): string {
  return text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function visible(character: string): string {
  const code = character.charCodeAt(0);
  if (code > 0xff) return unicodeEscapes(character);
  return character === '\n' ? '\\n' : `\\x${code.toString(16).padStart(2, '0')}`;
}

/** One line that is safe on a terminal and in a CI log. */
export function plain(text: string): string {
  return text
    .replace(UNPRINTABLE, visible)
    .replace(LOG_COMMAND, '\\x23')
    .replace(/^(\s*):(?=:)/, '$1\\x3a');
}

/** As `plain`, but lines stay lines and tabs become spaces. */
export function plainLines(text: string): string {
  return text.replaceAll('\t', '    ').split(/\r?\n/).map(plain).join('\n');
}

/** Puts a message of several lines on one, and cuts it to `length`. It does not escape. */
export function clip(text: string, length: number): string {
  const line = text.replace(/\s*\n\s*/g, ' ');
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…`;
}

/** JSON that is as safe to print as `plain`, and that parses to the same value. */
export function json(value: unknown): string {
  const text = JSON.stringify(value, null, 2)
    .replace(/(?![\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, unicodeEscapes)
    .replace(LOG_COMMAND, unicodeEscapes);
  return `${text}\n`;
}

function backticksAround(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

/** A Markdown code span. */
export function code(text: string): string {
  const content = plain(text).trim() || '""';
  const ticks = backticksAround(content, 1);
  const padding = ticks.length > 1 ? ' ' : '';
  return ticks + padding + content + padding + ticks;
}

/** A Markdown code block. */
export function fenced(text: string, language = 'text'): string {
  const content = plainLines(text).trimEnd();
  const fence = backticksAround(content, 3);
  return `${fence}${language}\n${content}\n${fence}`;
}

/** Markdown for a sentence, in which only `code spans` keep their meaning. */
export function prose(text: string): string {
  const escape = (words: string) =>
    plain(words).replace(/[\\`*_{}[\]<>&|~#$@!]|:(?=\S)|(?<=www)\./gi, '\\$&');
  return text
    .trim()
    .split(/(?<!`)`([^`]+)`(?!`)/)
    .map((part, index) => (index % 2 === 1 ? code(part) : escape(part)))
    .join('')
    .replace(/^[-+=]|(?<=^\d+)[.)]/, '\\$&');
}

/** A Markdown table. The cells are Markdown from `code` and `prose`. */
export function table(headings: string[], rows: string[][]): string {
  // Renderers disagree on what two backslashes before a pipe mean, so such a pipe is spelt out.
  const cell = (text: string) =>
    text.replace(/(\\*)\|/g, (_, slashes: string) =>
      slashes.length > 1 ? `${slashes.slice(1)}\\x7c` : '\\|',
    );
  return [headings, headings.map(() => '---'), ...rows]
    .map((row) => `| ${row.map(cell).join(' | ')} |`)
    .join('\n');
}

/** A Markdown link to a file of the output folder. `label` is Markdown. */
export function link(label: string, path: string): string {
  return `[${label}](${path.replace(/[^\w./~-]/g, (character) => `%${Buffer.from(character).toString('hex')}`)})`;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}
