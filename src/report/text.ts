// Names, messages and output come from the addon. These keep them from meaning anything in Markdown.
import { plain, plainLines } from '../support/printable.js';

export { json, plain, plainLines } from '../support/printable.js';

/** Puts a message of several lines on one, and cuts it to `length`. It does not escape. */
export function clip(text: string, length: number): string {
  const line = text.replace(/\s*\n\s*/g, ' ');
  return line.length <= length ? line : `${line.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…`;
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

/** Splitting a sentence by this leaves its code spans at the odd places. */
export const CODE_SPAN = /(?<!`)`([^`]+)`(?!`)/;

/** Markdown for a sentence, in which only `code spans` keep their meaning. */
export function prose(text: string): string {
  const escape = (words: string) =>
    plain(words).replace(/[\\`*_{}[\]<>&|~#$@!]|:(?=\S)|(?<=www)\./gi, '\\$&');
  return text
    .trim()
    .split(CODE_SPAN)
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
