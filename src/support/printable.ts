// Names, messages and output come from the addon. These keep them from acting on a terminal or a log.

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

/** JSON that is as safe to print as `plain`, and that parses to the same value. */
export function json(value: unknown): string {
  const text = JSON.stringify(value, null, 2)
    .replace(/(?![\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, unicodeEscapes)
    .replace(LOG_COMMAND, unicodeEscapes);
  return `${text}\n`;
}
