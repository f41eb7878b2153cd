/** A declaration outside classes and function bodies, without its `;` or body, and with its strings numbered. */
export interface Statement {
  code: string;
  line: number;
  /** The comment right above it, or the `///<` one after it. */
  comment: string;
}

export interface Macro {
  name: string;
  body: string;
  line: number;
  comment: string;
}

export interface Header {
  statements: Statement[];
  macros: Macro[];
  /** The line of each macro's `#undef`. */
  undefinedAt: Map<string, number>;
  /** `"0"` in a statement's code stands for the first of these. */
  strings: string[];
}

const TOKEN = new RegExp(
  [
    /\/\*[^]*?(?:\*\/|$(?![^]))/,
    /\/\/.*(?:\n[ \t]*\/\/.*)*/,
    /^[ \t]*#(?:\\\n|\/\*[^]*?\*\/|.)*/,
    /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/,
    /[^/#"';{}\n]+|[^]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);
const TRANSPARENT = /\bextern "\d+"\s*$|\bnamespace\b[^(]*$/;

/** Reads every branch of each `#if`, and expands no macro. */
export function scanHeader(text: string): Header {
  const header: Header = { statements: [], macros: [], undefinedAt: new Map(), strings: [] };
  let [code, comment, line, start, depth] = ['', '', 1, 1, 0];

  for (const [token] of text.replace(/\r\n?/g, '\n').matchAll(TOKEN)) {
    if (/^[ \t]*#/.test(token)) {
      const directive = token.replace(/\\\n|\/\*[^]*?\*\/|\/\/.*/g, ' ').trim();
      const [, verb, name = '', body = ''] =
        /^#\s*(define|undef)\s+(\w+)(?:\(.*?\))?(.*)/.exec(directive) ?? [];
      if (verb === 'define') header.macros.push({ name, body: body.trim(), line, comment });
      if (verb === 'define' || /^#\s*include/.test(directive)) comment = '';
      if (verb === 'undef') header.undefinedAt.set(name, line);
    } else if (depth > 0) {
      depth += Number(token === '{') - Number(token === '}');
    } else if (/^\/[*/]/.test(token)) {
      const previous = header.statements.at(-1);
      if (/^\/[*/][*/!]</.test(token)) {
        if (previous && code === '') previous.comment += `\n${token}`;
      } else if (!code.includes('(') && (comment === '' || /^\/[*/][*/!]/.test(token))) comment = token;
    } else if (token === ';' || token === '{' || token === '}') {
      if (token === '{' && !TRANSPARENT.test(code)) depth = 1;
      if (code !== '') header.statements.push({ code, line: start, comment });
      [code, comment] = ['', ''];
    } else if (code !== '' || token.trim() !== '') {
      if (code === '') start = line;
      code += token.startsWith('"') ? `"${header.strings.push(token.slice(1, -1)) - 1}"` : token;
    }
    for (let at = token.indexOf('\n'); at >= 0; at = token.indexOf('\n', at + 1)) line++;
  }
  return header;
}
