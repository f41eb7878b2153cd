// The names that Markdown describes one by one, as a reference does.

const FENCED = /^[ \t>]*(`{3,}|~{3,})[^]*?^[ \t>]*\1/gm;
/** The text of a heading in any of its three forms, a list's item, a table's first cell, or a line in bold. */
const LABELS = [
  /^#{1,6}[ \t]+(.+)/gm,
  /^(.+)\n[=-]{3,}[ \t]*$/gm,
  /<h[1-6][^>]*>(.+?)<\/h/gi,
  /^[ \t]*(?:[-*+]|\d+\.)[ \t]+(.+)/gm,
  /^\|([^|\n]+)/gm,
  /^(\*\*.+)/gm,
];
const MARKUP = /<\/?(?:a|code|b|strong)\b[^>]*>|\[(?=[^\]]*\]\()|\]\([^)]*\)|[`*\\]|[ \t]#+$/g;
const PREFIX = /^(?:(?:new|async|static|class|function|method|property|get|set):?[ \t]+)+(?=[\w$.#])/i;
/** One or more names, and then no further word: in "split a file" it is only a word. */
const NAMES = /^[\w$.#]+(?:(?:, | \/ | and )[\w$.#]+)*(?=[ \t]*(?:$|[^\w$.# \t]))/;

/** `db.close` and `Db#close` both name `close`. */
export function labelledNames(markdown: string): string[] {
  const prose = markdown.replaceAll('\r\n', '\n').replace(FENCED, '');
  return LABELS.flatMap((pattern) => [...prose.matchAll(pattern)]).flatMap(([, label]) => {
    const names = NAMES.exec(label!.replace(MARKUP, '').trim().replace(PREFIX, ''))?.[0];
    return names?.split(/, | \/ | and /).map((name) => name.replace(/.*[.#]/, '')) ?? [];
  });
}
