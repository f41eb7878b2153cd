// HTML and XML in which whatever is interpolated stays text.
import { plain, plainLines } from './text.js';

export class Markup {
  constructor(readonly source: string) {}
}

/** Nothing is printed for false, null and undefined. */
export type Content = Markup | string | number | false | null | undefined | Content[];

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** XML cannot hold U+FFFE and U+FFFF, not even as references. */
function escape(printable: string): string {
  return printable.replace(
    /[&<>"'\ufffe\uffff]/g,
    (found) => ENTITIES[found] ?? `\\u${found.charCodeAt(0).toString(16)}`,
  );
}

function print(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(print).join('');
  return content === false || content === null || content === undefined ? '' : escape(plain(String(content)));
}

/** Attribute values must stand in quotes. */
export function markup(template: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(template.map((part, index) => part + print(contents[index])).join(''));
}

/** Text that keeps its line breaks. */
export function lines(text: string): Markup {
  return new Markup(escape(plainLines(text)));
}
